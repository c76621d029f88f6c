"""Which runs hear an event, their timer, and what their effects' results mean."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from watchbill.charts.run import RunChart
from watchbill.engine import events
from watchbill.engine.common import found
from watchbill.engine.effects import CallModel, ListTools, LookUp
from watchbill.engine.events import Errored, Event
from watchbill.engine.inputs import Result
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import models
from watchbill.engine.queries.runs import run_tags
from watchbill.engine.runs import actions, answering, calls, guards, handed
from watchbill.engine.runs.events import LookedUp, Replied, Returned, ToolsListed
from watchbill.engine.state import Run
from watchbill.engine.view import View
from watchbill.values import Failure, Json, ModelReply


def cut_off(view: View, _: Event) -> list[Run]:
    return [run for run in view.tables.group("working") if (run.table, run.id) not in view.pending]


def at_work(view: View, _: Event) -> list[Run]:
    return view.tables.group("working")


def instances(view: View, _: Event) -> list[Run]:
    return found(view.tables.runs, *view.tables.instances)


def instances_of_routine(view: View, dropped: events.For) -> list[Run]:
    return found(view.tables.runs, *(each.id for each in view.tables.group("instances_of", dropped.to)))


def parent(view: View, ended: events.Ended) -> list[Run]:
    return found(view.tables.runs, ended.run.parent)


def children(view: View, ended: events.Ended) -> list[Run]:
    return view.tables.group("children", ended.run.id)


def parked_at_ref(view: View, decision: events.Decision) -> list[Run]:
    return [run for run in found(view.tables.runs, decision.run) if run.ref == decision.ref]


def waiting_for_bot(view: View, offer: events.For) -> list[Run]:
    return view.tables.group("waiting_for_bot", offer.to)


def waiting_for_room(view: View, _: Event) -> Iterator[Run]:
    """In the order in which they came, until the room is taken."""
    for _turn in range(view.tables.size("waiting_for_room")):
        if view.tables.size("executing") >= view.limits.max_running:
            return
        yield from view.tables.first("waiting_for_room", None)


def tags(view: View, run: Run) -> Json:
    return run_tags(run)


def timer_at(view: View, run: Run) -> datetime | None:
    if run.timing.working_since is None:
        return run.timing.resume_at
    return min(guards.stalls_at(view, run), guards.time_runs_out_at(view, run))


def receive(view: View, run: Run, result: Result) -> Outputs:
    value: Any = result.failure or result.value
    if from_model := isinstance(result.effect, CallModel):
        news, value = models.read_result(result)
        yield from news
    if failure := value if isinstance(value, Failure) else _too_big(view, value):
        yield Errored(failure, from_model and result.failure is not None)
    elif isinstance(result.effect, ListTools):
        yield ToolsListed(value)
    elif isinstance(result.effect, LookUp):
        yield LookedUp(value)
    else:
        yield Replied(value) if from_model else Returned(value)


def _too_big(view: View, value: object) -> Failure | None:
    text, asked = (value.text, value.calls) if isinstance(value, ModelReply) else (value, ())
    size = (len(text) if isinstance(text, str) else 0) + sum(len(str(call.arguments)) for call in asked)
    if size > view.limits.max_text:
        return Failure(f"An answer of {size} characters is over the limit of {view.limits.max_text:,}.")
    if len(asked) > view.limits.max_calls_per_reply:
        return Failure(f"The model asked for {len(asked)} tool calls at once, which is over the limit.")
    return None


machine = BuiltIn(RunChart, Run, globals(), *map(vars, (guards, actions, calls, answering, handed)))
