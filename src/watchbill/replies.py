"""Whether a model's reply can be used, and which part of it is the answer. It holds for every model."""

import re
from dataclasses import replace

from watchbill.values import Failure, ModelReply

_TAG_NAMES = ("think", "thinking", "thought", "reasoning", "seed:think", "mm:think")
_CLOSER_OF = {
    **{f"<{name}>": f"</{name}>" for name in _TAG_NAMES},
    "[think]": "[/think]",  # Mistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThinker
    "<|start_thinking|>": "<|end_thinking|>",  # Cohere
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
}
"""What models put around their reasoning when the server does not take it out."""

_FLAGS = re.IGNORECASE | re.ASCII | re.MULTILINE | re.DOTALL
_OPENER = "|".join(map(re.escape, _CLOSER_OF))
_CLOSER = "|".join(map(re.escape, _CLOSER_OF.values()))
_QUOTED = r'```.*?```|`[^`\n]*`|(?<!\\)"(?:[^"\\\n]|\\[^\n])*+"'
_MARK = re.compile(rf"{_QUOTED}|(?P<opener>{_OPENER})|(?P<closer>{_CLOSER})", _FLAGS)
_SUBJECT_OF_A_SENTENCE = re.compile(r" (is|and|tags?|blocks?)\b")
_WITHIN_A_SENTENCE = re.compile(r"[^.!?\s] \Z|['‘“(]\Z")
_WRAPPED_ANSWER = re.compile(
    r"(?:<answer>|<response>|<\|begin_of_solution\|>|<\|start_response\|>)(.*)"
    r"(?:</answer>|</response>|<\|end_of_solution\|>|<\|end_response\|>)",
    _FLAGS,
)
_UNPARSED_CALL = re.compile(r"\s*(<tool_call>\s*[{<]|\[TOOL_CALLS\]|<function=|<\|python_tag\|>)")


def read_reply(reply: ModelReply) -> ModelReply | Failure:
    """The reply with its answer alone as the text, or why none of it may be used, its calls included."""
    match reply.ending:
        case "cut_off":
            remedy = "Raise the model's max_output_tokens or its server's context size, or ask for less."
            return Failure("The model ran out of tokens before its answer was whole.", remedy=remedy)
        case "too_long":
            return too_long()
        case "filtered":
            return declined()
        case "broken":
            return _passing("The model's answer broke off or was garbled.")
    answer = without_reasoning(reply.text)
    if not reply.calls:
        if not any(character.isprintable() and not character.isspace() for character in answer):
            return _passing("The model gave an empty answer.")
        if _UNPARSED_CALL.match(answer):
            remedy = "Turn on tool calling in the model's server, or use another model."
            return Failure("The model wrote a tool call as plain text.", "transient", remedy=remedy)
    return replace(reply, text=answer)


def declined() -> Failure:
    remedy = "Reword the prompt, or use another model."
    return Failure("The model declined to answer, or a filter stopped it.", remedy=remedy)


def too_long() -> Failure:
    remedy = "Give the model a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), or shorten the prompt."
    return Failure("The conversation is too long for the model.", "too_long", remedy=remedy)


def _passing(cause: str) -> Failure:
    return Failure(cause, "transient", remedy="If it keeps happening, check its server or use another model.")


def without_reasoning(text: str) -> str:
    """A tag in quotes, in code or within a sentence is only mentioned, and stays."""
    kept: list[str] = []
    start = position = 0
    mentioned: set[str] = set()
    while mark := _MARK.search(text, position):
        position, tag = mark.end(), mark[0].lower()
        if mark["opener"]:
            closer = _CLOSER_OF[tag]
            if not _opens(text, mark, start):
                mentioned.add(closer)
                continue
            kept.append(text[start : mark.start()])
            end = re.compile(rf"(?<!`){re.escape(closer)}", _FLAGS).search(text, position)
            start = position = end.end() if end else len(text)
        elif mark["closer"]:
            within = _WITHIN_A_SENTENCE.search(text, max(mark.start() - 2, 0), mark.start())
            if tag in mentioned or within:
                mentioned.discard(tag)
            else:  # The chat template opened the reasoning, so it began with the reply.
                kept, start = [], position
    if not start:
        return text
    answer = "".join([*kept, text[start:]]).strip()
    wrapped = _WRAPPED_ANSWER.fullmatch(answer)
    return wrapped[1].strip() if wrapped else answer


def _opens(text: str, mark: re.Match[str], start: int) -> bool:
    """Reasoning opens at the start of a line, or straight after other reasoning."""
    before = mark.start()
    while before > start and text[before - 1] in " \t\ufeff":
        before -= 1
    starts_line = before == start or text[before - 1] == "\n"
    return starts_line and not _SUBJECT_OF_A_SENTENCE.match(text, mark.end())
