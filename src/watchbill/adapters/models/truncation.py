"""Finds out whether a server dropped part of a prompt without saying so.

Ollama drops the oldest messages, and then cuts what is left to the context's size or to half of it. Its
count of input tokens is of what it kept, cached or not. No estimate is close enough to judge that count, so
an estimate only raises a doubt. The server settles it: if a longer prompt gets the same count, it was cut.
"""

import re
from dataclasses import replace

from watchbill.adapters.models.usage import text_of
from watchbill.values import ModelReply, ModelRequest

PADDING_TOKENS = 16
SMALLEST_CONTEXT = 1_024

_MOST_TOKENS = re.compile(r"[A-Za-z]{1,5}|\S")


class Context:
    """What is known of one server's context size, from its token counts."""

    def __init__(self) -> None:
        self.may_cut = False
        self._has_cut = False
        self._largest_count = 0

    def doubts(self, request: ModelRequest, count: int) -> bool:
        self._largest_count = max(self._largest_count, count)
        # Until a count is large, the server may be one that does not really count.
        if not count or not (self.may_cut or self._largest_count >= SMALLEST_CONTEXT - 1):
            return False
        text = "\n".join(turn.text for turn in request.turns if not turn.earlier)
        if count < min(len(text) / 5, len(text.split()) * 1.2):
            return True
        at_a_usual_size = count >= SMALLEST_CONTEXT - 1 and (count + 1) % SMALLEST_CONTEXT <= 4
        if not (at_a_usual_size or self.may_cut):
            return False
        at_most = _MOST_TOKENS.subn("", text_of(request))[1] * 1.1
        return at_most >= (count if at_a_usual_size else self._size)

    def was_cut(self, count: int, padded_count: int) -> bool:
        cut = abs(padded_count - count) < PADDING_TOKENS / 2
        if cut:
            self.may_cut = self._has_cut = True
        return cut

    @property
    def _size(self) -> int:
        if self._has_cut:
            return self._largest_count
        return max(2 * SMALLEST_CONTEXT, 1 << (self._largest_count - 1).bit_length())


def padded(request: ModelRequest) -> ModelRequest:
    """The padding goes into the run's own first turn, since losing earlier runs does no harm."""
    turns = list(request.turns)
    place = next((at for at, turn in enumerate(turns) if turn.role == "user" and not turn.earlier), -1)
    turns[place] = replace(turns[place], text=turns[place].text + " and" * PADDING_TOKENS)
    return replace(request, turns=tuple(turns))


def filled_the_context(reply: ModelReply, max_tokens: int | None) -> bool:
    """llama.cpp reports a full context as it does the limit on output. Its sizes are multiples of 256."""
    total = reply.input_tokens + reply.output_tokens
    at_the_limit = max_tokens is not None and reply.output_tokens >= max_tokens
    return reply.ending == "cut_off" and not at_the_limit and total > 256 and (total + 1) % 256 <= 2
