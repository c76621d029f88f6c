"""A chart in SCXML: what python-statemachine reads of it, and what its reader drops."""

from collections import Counter
from difflib import get_close_matches
from typing import Any
from xml.etree.ElementTree import Element, fromstring, tostring

from statemachine.io import model
from statemachine.io.scxml.reader import SCXMLReader, strip_namespaces

from watchbill.workflows.definition import COMPUTED, Definition
from watchbill.workflows.expressions import literal
from watchbill.workflows.steps import OPTIONS

_STATES = ("state", "parallel", "final")
_ATTRIBUTES = {
    "scxml": "initial name version datamodel binding",
    "state": "id initial formerly",
    "parallel": "id formerly",
    "history": "id type",
    "transition": "event cond target type",
    "send": "event eventexpr target targetexpr type typeexpr id idlocation delay delayexpr namelist",
    "cancel": "sendid sendidexpr",
    "invoke": " ".join(("type typeexpr src srcexpr id idlocation namelist autoforward", *OPTIONS)),
    "foreach": "array item index",
    "data": "id src expr",
    "assign": "location expr",
    "param": "name expr location",
    "log": "label expr",
    "content": "expr",
}


def read_scxml(text: str) -> Definition:
    SCXMLReader().read(text)  # It refuses a DTD, so the text is safe to parse.
    document = fromstring(text)
    _check_spelling(document)
    strip_namespaces(document)
    root = next(document.iter("scxml"))
    _prepare(root)
    chart = SCXMLReader().read(tostring(root, encoding="unicode"))
    late = root.get("binding") == "late"
    definition = Definition(chart, late=late, start=root.get("initial", ""), standard=True)
    chart.states = _complete(definition, root, chart.states)
    return definition


def _check_spelling(document: Element) -> None:
    """The reader skips what it does not know. An editor's own attributes are like none of these, and stay."""
    for element in document.iter():
        tag = element.tag.rpartition("}")[2]
        known = _ATTRIBUTES.get(tag, "").split()
        for name in (name for name in element.attrib if name not in known and "}" not in name):
            for meant in get_close_matches(name.lower(), known, 1, cutoff=0.75):
                raise ValueError(f"<{tag}> has no attribute {name!r}. Did you mean {meant!r}?")


def _prepare(root: Element) -> None:
    """Rewrites what the reader would drop into a form that it keeps."""
    unnamed = (each for each in root.iter() if each.tag in (*_STATES, "history") and not each.get("id"))
    for number, element in enumerate(unnamed, 1):
        element.set("id", f"unnamed-{number}")
    for send in root.iter("send"):
        for name in ("target", "type"):
            if f"{name}expr" in send.attrib:
                send.set(name, COMPUTED + send.attrib[f"{name}expr"])
    for holder in (*root.iter("send"), *root.iter("donedata")):
        for content in holder.findall("content"):
            content.text = content.attrib.pop("expr", None) or repr(_value_in(content))


def _value_in(element: Element) -> Any:
    if len(element):
        raise ValueError(f"XML inside <{element.tag}> is not supported. Give expr.")
    return literal(element.text) if element.text and element.text.strip() else None


def _complete(definition: Definition, outer: Element, read: dict[str, model.State]) -> dict[str, model.State]:
    """The states inside an element, in the order written. The reader sorts them by their tags."""
    definition.data[outer.get("id", "") if outer.tag in _STATES else ""] = [
        model.DataItem(each.attrib["id"], each.get("src"), each.get("expr"), _value_in(each))
        for each in outer.findall("datamodel/data")
    ]
    elements = [each for each in outer if each.tag in _STATES]
    for id, count in Counter(each.attrib["id"] for each in elements).items():
        if count > 1:
            raise ValueError(f"state {id}: another state has this name. Rename one.")
    states = {each.attrib["id"]: read[each.attrib["id"]] for each in elements}
    for element, state in zip(elements, states.values(), strict=True):
        # The reader marks the target of any initial transition, however far above that is.
        state.initial = False
        state.states = _complete(definition, element, state.states)
        if "formerly" in element.attrib:
            definition.formerly[state.id] = element.get("formerly")
        for index, (invoked, written) in enumerate(
            zip(state.invocations, element.findall("invoke"), strict=True)
        ):
            definition.options[state.id, index] = _options(written)
            # The reader folds the white space in a content, also inside a command's quoted arguments.
            content = written.findtext("content") or ""
            if str(invoked.type).strip().lower() == "command" and invoked.content == " ".join(
                content.split()
            ):
                invoked.content = content
    return states


def _options(invoke: Element) -> dict[str, Any]:
    """Attributes, and for tables `<retry attempts="5"/>` and `<data id="name">text</data>`."""
    options: dict[str, Any] = {key: value for key, value in invoke.attrib.items() if key in OPTIONS}
    if (retry := invoke.find("retry")) is not None:
        options["retry"] = dict(retry.attrib)
    if fields := invoke.findall("data"):
        options["data"] = {each.attrib["id"]: (each.text or "").strip() for each in fields}
    return options
