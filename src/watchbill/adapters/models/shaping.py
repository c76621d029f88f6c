"""Puts a conversation and its tools into a shape that every server takes, with the meaning kept."""

import json
from dataclasses import replace

from watchbill.values import Json, ToolSpec, Turn

_COMBINERS = ("allOf", "anyOf", "oneOf")
_NOT_AT_THE_ROOT = {*_COMBINERS, "not", "enum", "const", "if", "then", "else", "$ref"}
_SCALARS = ("string", "integer", "number", "boolean")


def schema_instruction(schema: Json) -> str:
    return f"Give your final answer as JSON alone, following this JSON Schema: {json.dumps(schema)}"


def with_schema_instruction(schema: Json, turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    system = [turn for turn in turns if turn.role == "system"]
    return (
        *system,
        Turn("system", schema_instruction(schema)),
        *(turn for turn in turns if turn.role != "system"),
    )


def alternating(turns: tuple[Turn, ...], *, system_turn: bool) -> list[Turn]:
    """Chat templates such as Gemma's and Mistral's take one system turn, then the user and the model in turn.

    A failed run leaves a question or a tool's result without an answer.
    """
    system = "\n\n".join(turn.text for turn in turns if turn.role == "system")
    shaped = [Turn("system" if system_turn else "user", system)] if system else []
    for turn in turns:
        if turn.role == "system" or (turn.role == "assistant" and not (turn.text.strip() or turn.calls)):
            continue
        last = shaped[-1] if shaped else Turn("system")
        if last.role == turn.role != "tool" and not last.calls:
            turn = replace(turn, text=f"{shaped.pop().text}\n\n{turn.text}")
        elif (last.role, turn.role) == ("tool", "user"):
            shaped.append(Turn("assistant", "(No answer was given.)"))
        elif (last.role, turn.role) == ("system", "assistant"):
            shaped.append(Turn("user", "(The conversation begins.)"))
        shaped.append(turn)
    return shaped


def with_plain_root(tool: ToolSpec) -> ToolSpec:
    """MCP allows any schema, but providers take only an object with properties. The rest is told in words."""
    schema = tool.parameters
    rules = {key: value for key, value in schema.items() if key in _NOT_AT_THE_ROOT}
    parts = [schema, *(part for key in _COMBINERS for part in _listed(schema.get(key)))]
    parts += [_referred(part, schema) for part in parts if isinstance(part, dict)]
    # Where the alternatives differ on an argument, none of them may be lost.
    forms: dict[str, Json] = {}
    for part in parts:
        for name, form in _table(_table(part).get("properties")).items():
            forms.setdefault(name, {})[json.dumps(form)] = form
    properties = {
        name: next(iter(each.values())) if len(each) == 1 else {"anyOf": [*each.values()]}
        for name, each in forms.items()
    } | _table(schema.get("properties"))
    plain = {key: value for key, value in schema.items() if key not in rules}
    return _told(tool, rules, {**plain, "type": "object", "properties": properties})


def loosened(tool: ToolSpec) -> ToolSpec:
    """For a schema that the server refused: only the arguments' names and simple types are left in it."""
    properties = {
        name: {"type": kind} if (kind := _table(described).get("type")) in _SCALARS else {}
        for name, described in with_plain_root(tool).parameters["properties"].items()
    }
    return _told(tool, tool.parameters, {"type": "object", "properties": properties})


def _told(tool: ToolSpec, rules: Json, parameters: Json) -> ToolSpec:
    words = f"\nIts arguments must also meet this JSON Schema: {json.dumps(rules)}" if rules else ""
    return replace(tool, description=tool.description + words, parameters=parameters)


def _referred(part: Json, schema: Json) -> object:
    section, _, name = str(part.get("$ref")).removeprefix("#/").partition("/")
    return _table(schema.get(section)).get(name)


def _table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []
