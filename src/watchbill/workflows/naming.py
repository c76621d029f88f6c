"""The names of states and events, and which events a transition's `event` stands for."""

import re
from collections.abc import Container, Iterator

from watchbill.workflows.steps import STEP_EVENTS

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")
EVENT = re.compile(r"[\w.:-]{1,128}")
ANY = "*"
DONE_STATE = "done.state"
_RESERVED = STEP_EVENTS | {"error"}


def label_of(id: str) -> str:
    return id.replace("_", "-").rstrip("-")


def check_name(name: object) -> None:
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        raise ValueError(
            f"{name!r} is not a name. Start with a letter, and use up to 64 of them, digits, - and _."
        )


def first_word(event: str) -> str:
    return event.partition(".")[0]


def is_reserved(event: str) -> bool:
    """Such an event never comes from outside, so none can pass for an ending, a decision or an error."""
    return first_word(event) in _RESERVED


def descriptor_of(written: str) -> str:
    """`a`, `a.` and `a.*` mean the same."""
    return written.removesuffix(".*").removesuffix(".") or ANY


def matching(event: str) -> Iterator[str]:
    """Every descriptor that matches it, longest first."""
    while event:
        yield event
        event = event.rpartition(".")[0]
    yield ANY


def closest(descriptors: Container[str], event: str) -> str | None:
    """The longest of those that match. Whatever else matches the event matches that one too."""
    return next(filter(descriptors.__contains__, matching(event)), None)


def hears(descriptors: Container[str], outside_event: str) -> bool:
    return closest(descriptors, outside_event) is not None and not is_reserved(outside_event)
