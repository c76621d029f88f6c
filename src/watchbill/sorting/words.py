"""Cuts text into sentences and words."""

import re

MAX_TEXT, MAX_SENTENCES = 4_000, 40
"""What is weighed of one mail's own words."""

_LINK = re.compile(r"(?:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)]|\$LINK\b", re.IGNORECASE)
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, Japanese and Chinese put no space between words."""
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W\d{_UNSPACED}]+(?:'[a-z]+)?|\d+|[?!$%]")
_SENTENCE_END = re.compile(
    r"(?<=[.!?؟։])(?<!\b[A-Za-z]\.)(?<!\b[MD]r\.)(?<!\bMs\.)(?<!\bMrs\.)\s+|(?<=[。！？])\s*"
)
# A wrapped line is long, so a short one that a capital or a bullet follows has ended by itself.
_BLOCK_END = re.compile(r"\n\s*\n|\n(?=[ \t]*(?:[-*•]|\d{1,2}[.)]) )")
_SHORT_LINE = re.compile(r"^(.{1,35})\n(?=[ \t]*[A-Z][a-z])", re.MULTILINE)
_QUESTION_MARK = re.compile(r"[?](?![A-Za-z0-9=&])|[？؟՞፧¿]|(?<=[\u0370-\u03ff])[;\u037e]")


def sentences_of(text: str) -> list[str]:
    blocks = _BLOCK_END.split(_SHORT_LINE.sub("\\1\n\n", text[:MAX_TEXT]))
    found = (each for block in blocks for each in _SENTENCE_END.split(" ".join(block.split())))
    return [each for each in found if any(map(str.isalpha, each))][:MAX_SENTENCES]


def words_of(text: str) -> list[str]:
    """In lower case. All links are one word, as are all addresses and all numbers."""
    plain = _ADDRESS.sub(" _address ", _LINK.sub(" _link ", text[:MAX_TEXT])).casefold().replace("’", "'")
    return ["_number" if word.isdigit() else word for word in _WORD.findall(plain)]


def is_question(sentence: str) -> bool:
    """In any script. The mark inside a web address is none."""
    return bool(_QUESTION_MARK.search(_LINK.sub("", sentence)))
