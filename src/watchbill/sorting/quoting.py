"""Tells a mail's own words from what it quotes, and from its signature."""

import re

_END_OF_OWN_WORDS = re.compile(r"^(?:--\s?|On .{0,200}wrote:|-{2,20} ?Original Message ?-+)$", re.MULTILINE)


def own_words(text: str) -> str:
    lines = _END_OF_OWN_WORDS.split(text, maxsplit=1)[0].splitlines()
    return "\n".join(line for line in lines if not line.startswith(">"))


def is_reply(subject: str) -> bool:
    return subject.lower().startswith("re:")
