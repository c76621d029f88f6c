"""A cron expression as people type or paste it, tidied into the five fields that cronsim reads."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

# Any instant serves to try an expression: cronsim searches 50 years, longer than the calendar's cycle.
REFERENCE = datetime(2000, 1, 1, tzinfo=UTC)
_STEPPED = re.compile(r"(\*|\w+?)(?:-(\w+))?(?:/([0-9]{1,9}))?", re.ASCII)


@dataclass(frozen=True, slots=True)
class _Field:
    name: str
    values: range
    words: str = ""

    def number(self, text: str) -> int:
        short = [word[:3] for word in self.words.split()]
        return self.values[short.index(text.lower())] if text.lower() in short else int(text)

    def shortened(self, text: str) -> str:
        """Names such as "Monday" and "Tues" are cut to three letters."""

        def short(word: re.Match[str]) -> str:
            known = any(name.startswith(word[0].lower()) for name in self.words.split())
            return word[0][:3] if known else word[0]

        return re.sub(r"[A-Za-z]{4,}", short, text)


_FIELDS = (
    _Field("minute", range(60)),
    _Field("hour", range(24)),
    _Field("day-of-month", range(1, 32)),
    _Field(
        "month",
        range(1, 13),
        "january february march april may june july august september october november december",
    ),
    _Field("day-of-week", range(7), "sunday monday tuesday wednesday thursday friday saturday"),
)


def tidy(text: str) -> str:
    """Without what a crontab, a chat or a word processor puts around and between the fields."""
    text = re.sub(r"\s#(?!\d).*", "", " ".join(text.split())).strip("`'\"“”‘’ ")
    return re.sub(r" ?([,-]|/(?= ?\d)) ?", r"\1", re.sub("[‐‑–—−]", "-", text))


def five_fields(text: str) -> str:
    """Raises ValueError."""
    fields = tidy(text).split()
    if len(fields) != len(_FIELDS):
        raise ValueError(f"{text!r} {_why_not_five(fields)}")
    return " ".join(_field(position, written, text) for position, written in enumerate(fields))


def without_idle_steps(expression: str) -> str:
    """The same slots, with each step that overshoots its range cut down to that range."""

    def cut(field: _Field, term: str) -> str:
        parts = _STEPPED.fullmatch(term)
        if parts and parts[3] and int(parts[3]) > (size := _size(field, parts)):
            return f"{term.partition('/')[0]}/{size}"
        return term

    fields = zip(_FIELDS, expression.split(), strict=False)
    return " ".join(",".join(cut(field, term) for term in written.split(",")) for field, written in fields)


def _why_not_five(fields: list[str]) -> str:
    if fields and re.match(r"(?i)(CRON_)?TZ=", fields[0]):
        return "starts with a time zone. Leave that out, and set timezone beside cron."
    problem = f"has {len(fields)} fields, and cron has five: {', '.join(it.name for it in _FIELDS)}."
    if len(fields) < len(_FIELDS):
        return f'{problem} For 09:00 each day, write "0 9 * * *".'
    # Which end is spare cannot be told: Quartz and Spring add seconds, AWS a year, a crontab its command.
    return (
        f"{problem} Leave out seconds at the start, and a year or a command at the end. "
        "Quartz and AWS count Sunday as 1, and cron as 0: write days by name."
    )


def _field(position: int, written: str, text: str) -> str:
    field = _FIELDS[position]
    if written == "?" and field.name.startswith("day"):
        return "*"
    terms = []
    for term in field.shortened(written).split(","):
        parts = _STEPPED.fullmatch(term)
        if parts and parts[2] and _is_valid(position, f"{parts[1]},{parts[2]},*/{parts[3] or 1}"):
            term = _forwards(field, parts, text)
        if not _is_valid(position, term):
            fix = "Write a number, and set jitter." if term.startswith("H") else "Correct that field."
            raise ValueError(f"{written!r} in {text!r} is not a {field.name}. {fix}")
        # "*/100,1-7" is a known way to say "the first Monday": the star makes both day fields count.
        idiom = field.name == "day-of-month" and written.startswith(f"{term},") and term.startswith("*")
        if parts and parts[3] and not idiom and int(parts[3]) > (size := _size(field, parts)):
            raise ValueError(
                f"the step in {term!r} is larger than its range of {size}, so only the first {field.name} "
                'would fire. For elapsed time use a period, such as every = "90m".'
            )
        terms.append(term)
    return ",".join(terms)


def _is_valid(position: int, term: str) -> bool:
    """Each field is tried alone, because cronsim's error does not give the value."""
    try:
        CronSim(" ".join(term if each == position else "*" for each in range(len(_FIELDS))), REFERENCE)
    except (CronSimError, ValueError):
        return False
    return True


def _size(field: _Field, parts: re.Match[str]) -> int:
    """Of the range that a step walks. Without an end, or around it, that is the whole field."""
    span = field.number(parts[2]) - field.number(parts[1]) if parts[2] else -1
    return span + 1 if span >= 0 else len(field.values)


def _forwards(field: _Field, parts: re.Match[str], text: str) -> str:
    """A range that passes the end of the week or the year, such as sat-sun, becomes a list."""
    try:
        first, last = field.number(parts[1]), field.number(parts[2])
    except ValueError:  # An end such as L.
        return parts[0]
    if first <= last:
        return parts[0]
    values = [*range(first, field.values.stop), *range(field.values.start, last + 1)]
    listed = ",".join(map(str, values[:: int(parts[3] or 1)]))
    if field.words:
        return listed
    # Hours like 9-5 more often mean an office's day than a night.
    spelled = listed if parts[3] else f"{first}-{field.values[-1]},{field.values[0]}-{last}"
    clock = " Hours run from 0 to 23." if field.name == "hour" else ""
    raise ValueError(f"{parts[0]!r} in {text!r} runs backwards.{clock} To wrap around, write {spelled}.")
