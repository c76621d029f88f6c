"""Creates the default watch when a personal home can first reach a source."""

from dataclasses import replace
from datetime import datetime, timedelta

from watchbill.charts.watch import SetupChart
from watchbill.config.routines import DEFAULT_WATCH, WATCH_ID
from watchbill.engine import events
from watchbill.engine.effects import Probe
from watchbill.engine.events import Event
from watchbill.engine.inputs import Result
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries.models import is_transient
from watchbill.engine.queries.watch import source_trouble
from watchbill.engine.state import Setup
from watchbill.engine.view import View
from watchbill.engine.waits import LONGEST_WAIT
from watchbill.values import Failure


class Probed(Event):
    failure: Failure | None


def look_at(view: View, setup: Setup) -> datetime | None:
    return setup.probe_at


def receive(view: View, setup: Setup, result: Result) -> Outputs:
    yield Probed(result.failure)


def _sources(view: View) -> list[str]:
    return view.config.sources_of(view.config.proactive_bot, ("mail", "calendar"))


# Guards


def has_own_watch(view: View, setup: Setup, _: Event) -> bool:
    return bool(view.briefing) or WATCH_ID in view.specs


def personal_home(view: View, setup: Setup, _: Event) -> bool:
    return view.config.kind == "personal"


def has_sources(view: View, setup: Setup, _: Event) -> bool:
    return bool(_sources(view))


def probe_failed(view: View, setup: Setup, _: Event) -> bool:
    return bool(setup.trouble)


def source_reached(view: View, setup: Setup, probed: Probed) -> bool:
    return probed.failure is None


def probe_cut_off(view: View, setup: Setup, _: Event) -> bool:
    return (setup.table, setup.id) not in view.pending


# Actions


def probe_sources(view: View, setup: Setup, _: Event) -> Outputs:
    setup.probe_at = None
    yield Probe(_sources(view))


def probe_later(view: View, setup: Setup, probed: Probed) -> Outputs:
    failure = probed.failure
    assert failure
    asked = timedelta(seconds=min(failure.wait or 0, LONGEST_WAIT.total_seconds()))
    setup.probe_at = view.now + max(view.limits.probe_wait, asked)
    setup.trouble = f"{failure.cause} {failure.remedy}".strip()
    # A probe fails with its first source's failure. At a start, the network may simply not be up yet.
    for name in _sources(view)[:1]:
        trouble = source_trouble(name, failure, "none" if is_transient(failure) else "message")
        yield replace(trouble, what=f"{trouble.what} So there is no watch yet.")


def forget_trouble(view: View, setup: Setup, _: Event) -> Outputs:
    yield from (events.Mended(name, ("source",)) for name in _sources(view) if setup.trouble)
    setup.probe_at, setup.trouble = None, ""


def create_watch(view: View, setup: Setup, _: Event) -> Outputs:
    yield events.Declare(WATCH_ID, dict(DEFAULT_WATCH), by_person=False)


machine = BuiltIn(SetupChart, Setup, globals())
