"""A chart in YAML. Text stays as it is written, where YAML 1.1 would read 15:00 as 900 and 0755 as 493."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import yaml
from statemachine.exceptions import InvalidDefinition
from statemachine.io.model import DataItem
from statemachine.io.native import native_dict_to_definition

from watchbill.workflows.definition import INVOKE_KEYS, Definition

MAX_NESTING = 64
_TAG = "tag:yaml.org,2002:"
_GUESSED = {_TAG + kind for kind in ("bool", "float", "int", "merge", "null", "timestamp", "value")}
_SWITCH = re.compile(r"true|false|null|~|", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(?:0|[1-9][\d_]*|0[xb][\da-fA-F_]+|\d*\.\d*(?:[eE][-+]\d+)?)")


def read_yaml(text: str) -> Definition:
    _check_size(text)
    root = yaml.compose(text, Loader=yaml.SafeLoader)
    if root is None:
        raise InvalidDefinition("it is empty. Add its states.")
    _keep_text(root, ())
    document = yaml.SafeLoader("").construct_document(root)
    options: dict[tuple[str, int], dict[str, Any]] = {}
    formerly, data = {}, {"": _data_in(document)}
    binding = document.pop("binding", "early") if isinstance(document, dict) else "early"
    if binding not in ("early", "late"):
        raise InvalidDefinition(f"its binding is {binding!r}. Write early or late.")
    for id, state in _states_in(document):
        data[id] = _data_in(state)
        if "formerly" in state:
            formerly[id] = state.pop("formerly")
        steps = state.get("invoke")
        for index, step in enumerate(steps if isinstance(steps, list) else [steps]):
            if isinstance(step, dict):
                options[id, index] = {key: step.pop(key) for key in list(step) if key not in INVOKE_KEYS}
    return Definition(native_dict_to_definition(document), options, formerly, data, late=binding == "late")


def _data_in(holder: Any) -> list[DataItem]:
    """Takes it out, since the library reads a datamodel only at the top."""
    if not (isinstance(holder, dict) and (written := holder.pop("datamodel", None))):
        return []
    read = native_dict_to_definition({"states": {"any": {}}, "datamodel": written}).datamodel
    return read.data if read else []


def _states_in(outer: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """What has the wrong shape is left for the library to refuse."""
    states = outer.get("states") if isinstance(outer, dict) else None
    for id, state in states.items() if isinstance(states, dict) else ():
        if isinstance(state, dict):
            yield id, state
            yield from _states_in(state)


def _check_size(text: str) -> None:
    """The loader would expand aliases without a bound."""
    depth = 0
    for event in yaml.parse(text, Loader=yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise InvalidDefinition("it is nested too deeply. Flatten it.")
        if isinstance(event, yaml.AliasEvent):
            raise InvalidDefinition(f"it uses the alias *{event.anchor}. Write the value out.")


def _keep_text(node: yaml.Node, path: tuple[str, ...]) -> None:
    """`path` holds the keys above the node. Only switches, and numbers in the data, are not text."""
    in_data = next((key for key in path[::2] if key != "states"), "") == "datamodel"
    in_data = in_data or ("invoke", "data") in pairwise(path)
    in_step = len(path) > 3 and path[-2:] == ("invoke", "content") and path[-3] != "states" and not in_data
    if isinstance(node, yaml.ScalarNode):
        typed = _SWITCH.fullmatch(node.value) or (in_data and _NUMBER.fullmatch(node.value))
        if node.tag in _GUESSED and (in_step or not typed):
            node.tag = f"{_TAG}str"
        return
    if in_step:
        for part in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            if not isinstance(part, yaml.ScalarNode):
                raise InvalidDefinition(
                    f"line {part.start_mark.line + 1}: braces, brackets or a colon make a table or a list "
                    "of a step's text. Put it in quotes."
                )
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _keep_text(item, path)
        return
    seen = set()
    for key, value in node.value:
        if str(key.value) in seen:  # The loader would keep only the last.
            raise InvalidDefinition(f"line {key.start_mark.line + 1} repeats {key.value}. Keep one.")
        seen.add(str(key.value))
        if key.tag in _GUESSED:
            key.tag = f"{_TAG}str"
        _keep_text(value, (*path, str(key.value)))
