"""A chart in SCXML: what python-statemachine reads of it, and what its reader drops."""

from typing import Any
from xml.etree.ElementTree import Element, fromstring

from statemachine.io.scxml.reader import SCXMLReader, strip_namespaces

from watchbill.workflows.definition import Definition
from watchbill.workflows.steps import OPTIONS


def read_scxml(text: str) -> Definition:
    definition = Definition(SCXMLReader().read(text))  # It refuses a DTD, so the text is safe to parse again.
    root = fromstring(text)
    strip_namespaces(root)
    elements = {each.get("id"): each for each in root.iter() if each.tag in ("state", "parallel", "final")}
    states = list(definition.chart.states.values())
    for state in states:
        states += state.states.values()
        element = elements.get(state.id, Element("state"))
        if "formerly" in element.attrib:
            definition.formerly[state.id] = element.get("formerly")
        for index, (invoked, written) in enumerate(
            zip(state.invocations, element.findall("invoke"), strict=False)
        ):
            definition.options[state.id, index] = _options(written)
            # The reader folds the white space in a content, also inside a command's quoted arguments.
            content = written.findtext("content") or ""
            if str(invoked.type).strip().lower() == "command" and invoked.content == " ".join(
                content.split()
            ):
                invoked.content = content
    return definition


def _options(invoke: Element) -> dict[str, Any]:
    """Attributes, and for tables `<retry attempts="5"/>` and `<data id="name">text</data>`."""
    options: dict[str, Any] = {key: value for key, value in invoke.attrib.items() if key in OPTIONS}
    if (retry := invoke.find("retry")) is not None:
        options["retry"] = dict(retry.attrib)
    if fields := invoke.findall("data"):
        options["data"] = {each.attrib["id"]: (each.text or "").strip() for each in fields}
    return options
