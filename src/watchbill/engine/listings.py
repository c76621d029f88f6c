"""Instances and stored events, a page at a time. Only a search looks at more than its page."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from watchbill.engine import reports
from watchbill.engine.common import found, must_exist
from watchbill.engine.state import Instance, NamedEvent
from watchbill.engine.view import View
from watchbill.errors import InputError, NotFound, Refused
from watchbill.values import Json

CONDITIONS = ("live", "stranded", "failed")
EVENT_STATES = ("unhandled", "waiting", "held")
_MOST = 10**9


def span(offset: int, limit: int | None) -> tuple[int, int | None]:
    """Where a page begins and ends. Without a limit it has all the rest."""
    if not 0 <= offset < _MOST:
        raise InputError(f"The offset {offset} is out of range. Use 0 or more.")
    if limit is not None and not 1 <= limit < _MOST:
        raise InputError(f"The limit {limit} is out of range. Use 1 or more, or none for all.")
    return offset, limit and offset + limit


def _check(name: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value not in (None, *choices):
        raise InputError(f"There is no {name} {str(value)[:80]!r}. Choose from: {', '.join(choices)}.")


def instances(
    view: View,
    routine: str | None = None,
    key: str | None = None,
    search: str | None = None,
    condition: str | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> list[Json]:
    """Oldest first. `key` is a whole key or id, and `search` a part of one, of a state or of the data."""
    tables = view.tables
    _check("condition", condition, CONDITIONS)
    if routine is not None:
        must_exist(routine, "routine", sorted(tables.routines))
    chosen: Iterable[Instance]
    if key is not None:
        key, names = " ".join(key.split()), [routine] if routine else tables.routines
        chosen = [each for name in names for each in tables.first("instance_for", f"{name}/{key}")]
        chosen = chosen or [each for each in found(tables.instances, key) if routine in (None, each.routine)]
    elif condition == "failed":
        failed = tables.members("failed_of", routine) if routine else tables.failed_instances.values()
        chosen = (tables.instances[each.id] for each in failed)
    else:
        chosen = tables.members("instances_of", routine) if routine else tables.instances.values()
    if condition:
        chosen = (each for each in chosen if reports.condition_of(view, each) == condition)
    if words := (search or "").strip().casefold():
        chosen = (each for each in chosen if _holds([each.key or each.id, each.state, each.data], words))
    return [reports.instance(view, each) for each in islice(chosen, *span(offset, limit))]


def _holds(value: Any, words: str) -> bool:
    """Names of fields do not count: every instance has them."""
    if isinstance(value, dict | list):
        return any(_holds(each, words) for each in (value.values() if isinstance(value, dict) else value))
    return value is not None and words in str(value).casefold()


def _stored(view: View, routine: str | None, state: str) -> Iterable[NamedEvent]:
    tables = view.tables
    if routine is None:
        return (each for each in tables.named_events.values() if each.state == state)
    if not tables.size("events_unhandled", routine):  # Those outlast their routine.
        must_exist(routine, "routine", sorted(tables.routines))
    return tables.members(f"events_{state}", routine)


def events(
    view: View,
    routine: str | None = None,
    state: str | None = None,
    offset: int = 0,
    limit: int | None = None,
) -> list[Json]:
    """Unhandled ones, then those that wait to start work, then those held for an instance."""
    _check("state", state, EVENT_STATES)
    chosen = chain(*(_stored(view, routine, each) for each in EVENT_STATES if state in (None, each)))
    return [reports.named_event(view, each) for each in islice(chosen, *span(offset, limit))]


def events_meant(
    view: View, ids: list[str] | None, routine: str | None, states: tuple[str, ...]
) -> list[str]:
    """These events, or all of a routine's unhandled ones, in the order in which they came.

    It refuses all unless each is in one of `states`, so that a command does all or nothing.
    """
    if bool(ids) == (routine is not None):
        raise InputError("Give the ids of events, or else a routine for all of its unhandled ones.")
    meant = [] if ids else list(_stored(view, routine, "unhandled"))
    for id in dict.fromkeys(str(each).strip() for each in ids or ()):
        if not (event := view.tables.named_events.get(id)):
            raise NotFound(f"There is no stored event {id[:80]!r}. `watchbill events` lists them.")
        if event.state not in states:
            on_its_way = f"The run {event.run} has it." if event.run else "It is still on its way."
            raise Refused(f"{id} is not unhandled. {on_its_way}")
        meant.append(event)
    if not meant:
        raise Refused(f"{routine} has no unhandled events.")
    return [each.id for each in sorted(meant, key=lambda each: each.number)]


def with_fates(view: View, answer: Json) -> Json:
    """An answer to `emit` or `replay`, once its tick is over: much that waited has been taken by then."""
    copies = [_fate(view, each) for each in answer["copies"]]
    return answer | {"copies": copies, "kept": [each["routine"] for each in copies if each["fate"] == "kept"]}


def _fate(view: View, copy: Json) -> Json:
    stored, reason = view.tables.named_events.get(copy["id"]), ""
    if copy["instances"]:
        fate = "reached"
    elif stored and stored.state in EVENT_STATES:
        fate = "kept" if stored.state == "held" else stored.state
        reason = reports.named_event(view, stored)["reason"]
    else:
        fate = {"waiting": "started", "duplicate": "duplicate"}.get(copy["state"], "ignored")
    shown = {name: copy[name] for name in ("id", "routine", "key", "instances")}
    return shown | {"fate": fate, "reason": reason}
