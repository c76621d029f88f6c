"""Tells a mail's own words from what it quotes or forwards, and from its signature.

It goes line by line, and tries its patterns only on short lines, so time is linear whatever the text.
"""

import re

from watchbill.sorting import client_phrases as phrases

_LONGEST_CLIENT_LINE = 300
_LONGEST_HEADER_BLOCK = 16
_PREFIX = re.compile(
    r"\s*(?:\[[^\]]{0,60}\]:?|\*{3}\w+\*{3}|([^\s\d:：\[(^*.]{1,12}) ?(?:[\[(^*]\d{1,3}[\])]?)?\.?\s?[:：])"
)
_LABEL = re.compile(r"\*?(\w[\w ]{0,18}?)\s?\*?[:：]")
_DATE = re.compile(r"\d[:.]\d\d\b|(?<!\d)(?:19|20)\d\d(?!\d)|\d/\d\d?/\d")
_TIME = re.compile(r"\d[:.h]\d\d(?!\d)")
_ADDRESS = re.compile(r"\w@\w")
_QUOTED = re.compile(r">(?!From |=?\d)")  # An mbox escapes "From", and ">5" is a figure.
_RULE = re.compile(r"[-_=*─—]{5,}")
_POSTSCRIPT = re.compile(r"P\.? ?S\b", re.IGNORECASE)


def own_words(text: str) -> str:
    """What the sender wrote: above, between and below quotations."""
    return _split(text)[0]


def forwarded_words(text: str, subject: str = "") -> str:
    """The mail that it passes on, or "". That can make it important, but is no request by its sender.

    Outlook sets a forward out like a reply, so only the subject tells them apart.
    """
    _, rest, marked = _split(text)
    if not marked and not is_forward(subject):
        return ""
    lines = rest or [line for line in text.splitlines() if line.startswith(">")]
    return "\n".join(line.lstrip("> ") for line in lines).strip()


def is_reply(subject: str) -> bool:
    return _latest_prefix(subject) == "reply"


def is_forward(subject: str) -> bool:
    return _latest_prefix(subject) == "forward"


def _latest_prefix(subject: str) -> str:
    """A list's or a gateway's tag is passed over."""
    position = 0
    while found := _PREFIX.match(subject, position):
        position, word = found.end(), found[1]
        if word and word.lower() not in {"ext", "external", "extern"}:
            kinds = {"reply": phrases.REPLY_PREFIX, "forward": phrases.FORWARD_PREFIX}
            return next((kind for kind, words in kinds.items() if words.fullmatch(word)), "")
    return ""


def _split(text: str) -> tuple[str, list[str], bool]:
    """The own words, the lines of an earlier mail that fills the rest, and whether it is marked a forward."""
    lines = [line.strip() for line in text.splitlines()]
    kept: list[str] = []
    quoting = signing = False
    for index, line in enumerate(lines):
        if not line:
            kept.append("")
            continue
        # Apple Mail puts its mark inside the quotation.
        if not quoting and _is_mark(line.removeprefix(">"), phrases.FORWARD_LINE):
            return _joined(kept), lines[index + 1 :], True
        if _QUOTED.match(line) or (quoting and line.startswith(">")):
            quoting, signing = True, False
            continue
        quoting = False
        if _starts_earlier_mail(lines, index):
            return _joined(kept), lines[index:], False
        if length := _attribution_ending_at(lines, index):
            if not signing:
                del kept[len(kept) - length + 1 :]
            if not _following(lines, index).startswith(">"):
                return _joined(kept), lines[index + 1 :], False
            quoting = True
            continue
        signing = _starts_signature(lines, index) or (signing and not _POSTSCRIPT.match(line))
        if not signing and not (len(line) < 100 and phrases.SENT_FROM_DEVICE.fullmatch(line)):
            kept.append(line)
    return _joined(kept), [], False


def _joined(lines: list[str]) -> str:
    while lines and (not lines[-1] or _RULE.fullmatch(lines[-1])):
        lines.pop()
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _following(lines: list[str], index: int) -> str:
    return next(filter(None, lines[index + 1 : index + 6]), "")


def _is_mark(line: str, words: re.Pattern[str]) -> bool:
    """Like "--- Original Message ---" or "Begin forwarded message:"."""
    ruled = line.lstrip().startswith(("--", "__", "==", "##")) or line.endswith((":", "："))
    return ruled and bool(words.fullmatch(line[:_LONGEST_CLIENT_LINE].strip("-_=#*:： \xa0")))


def _starts_earlier_mail(lines: list[str], index: int) -> bool:
    """A mark, or Outlook's From, Sent, To and Subject. A journey's From, To and Date are not enough."""
    if _is_mark(lines[index], phrases.ORIGINAL_LINE):
        # Some programs quote with ">" below the mark, and then an answer can follow.
        return not _following(lines, index).startswith(">")
    first = _label(lines[index])
    if first == "date" and _label("".join(lines[index + 1 : index + 2])) == "from":  # GMX's order.
        return _starts_earlier_mail(lines, index + 1)
    if first not in {"from", "to"}:
        return False
    labels, previous = {first}, lines[index]
    for line in lines[index + 1 : index + _LONGEST_HEADER_BLOCK]:
        label = _label(line)
        if label == first or (line and not label and not previous):
            break
        labels, previous = labels | {label}, line
    if first != "from":  # Lotus Notes names the sender without a label.
        return labels >= {"to", "subject"} and bool(labels & {"cc", "from"})
    return len(labels - {""}) >= 3 and ("subject" in labels or bool(_ADDRESS.search(lines[index])))


def _label(line: str) -> str:
    found = _LABEL.match(line)
    return next((kind for kind, words in phrases.LABELS.items() if found and words.fullmatch(found[1])), "")


def _attribution_ending_at(lines: list[str], index: int) -> int:
    """How many lines "On Monday, Ana wrote:" takes, since it may be wrapped, or 0 if none ends here."""
    if not lines[index].rstrip("- ").endswith((":", "：", "wrote")):
        return 0
    before_quotation = _following(lines, index).startswith(">")
    for length in range(1, min(3, index + 1) + 1):
        first = lines[index - length + 1]
        if length > 1 and (not first or first.startswith(">") or first.endswith(("?", "!"))):
            break
        words = " ".join(it[:_LONGEST_CLIENT_LINE] for it in lines[index - length + 1 : index + 1])
        if len(words) >= _LONGEST_CLIENT_LINE or "?" in words:
            break
        wrote, address = phrases.WROTE.search(words), _ADDRESS.search(words)
        # With no ">" below, all the rest is dropped, so a person's "In 2025 he wrote:" is not enough.
        sure = (wrote or address) if before_quotation else wrote and (address or _TIME.search(words))
        if sure and _DATE.search(first):
            return length
    line = lines[index]
    short = len(line) < 100 and not re.search(r"[?!]|\w\w\w\. ", line)
    return int(before_quotation and short and bool(phrases.WROTE.search(line) or line.endswith(">:")))


def _starts_signature(lines: list[str], index: int) -> bool:
    line = lines[index]
    list_footer = line.startswith("_____") and _following(lines, index).lower().endswith("mailing list")
    return line == "--" or list_footer or bool(phrases.FOOTER.match(" ".join(lines[index : index + 3])))
