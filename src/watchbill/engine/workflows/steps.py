"""The `workflow-step` chart. A step hands in its result when its timer fires, whatever its kind."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any

from watchbill.charts.step import StepChart
from watchbill.engine import events
from watchbill.engine.events import Ended, Event, StartStep
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs, Record, tags_of
from watchbill.engine.state import LiveStep, Request
from watchbill.engine.view import View
from watchbill.values import Json, MessageKind, nesting_of
from watchbill.workflows.data import MAX_NESTING
from watchbill.workflows.steps import QUESTIONS, WORK

_ENDINGS = {"approve": "approved", "answer": "answered", "deny": "denied"}


def of_instance(view: View, event: events.For) -> list[LiveStep]:
    return view.tables.steps_of(event.to)


def of_ended_instance(view: View, ended: Ended) -> list[LiveStep]:
    return view.tables.steps_of(ended.run.id)


def of_run(view: View, ended: Ended) -> list[LiveStep]:
    return [step for step in view.tables.steps_of(ended.run.parent or "") if step.run == ended.run.id]


def of_state(view: View, leave: events.Leave) -> list[LiveStep]:
    return [step for step in view.tables.steps_of(leave.instance) if step.node == leave.node]


def asking_at_ref(view: View, decision: events.Decision) -> list[LiveStep]:
    return [step for step in view.tables.steps_of(decision.run) if step.ref == decision.ref]


def tags(view: View, step: LiveStep) -> Json:
    run = view.tables.runs.get(step.instance)
    return tags_of(run.routine if run else None, run=step.instance)


def timer_at(view: View, step: LiveStep) -> datetime | None:
    return step.due if view.tables.runs[step.instance].state == "following" else None


# Guards


def is_work(view: View, step: LiveStep, _: Event) -> bool:
    return step.kind in WORK


def is_question(view: View, step: LiveStep, _: Event) -> bool:
    return step.kind in QUESTIONS


def is_notice(view: View, step: LiveStep, _: Event) -> bool:
    return step.kind == "notify"


def work_stopped(view: View, step: LiveStep, ended: Ended) -> bool:
    return ended.run.state == "stopped"


def work_succeeded(view: View, step: LiveStep, ended: Ended) -> bool:
    return ended.run.succeeded


# Actions


def note_start(view: View, step: LiveStep, start: StartStep) -> Outputs:
    until = step.due or start.expires
    about = tags_of(ref=step.ref, until=until.isoformat() if until else None)
    yield Record("step_started", about | {"state": step.node, "kind": step.kind})


def start_work(view: View, step: LiveStep, start: StartStep) -> Outputs:
    assert start.work
    step.run = start.work.id
    yield from note_start(view, step, start)
    yield events.Launch(start.work, start.text)


def ask_person(view: View, step: LiveStep, start: StartStep) -> Outputs:
    assert start.expires
    kind: MessageKind = "question" if step.kind == "ask" else "review"
    asked: Json = {"text": start.text, "wants_words": step.kind == "ask", "expires": start.expires}
    yield from note_start(view, step, start)
    yield events.Ask(Request(id=step.ref, run=step.instance, kind=kind, **asked))


def send_notice(view: View, step: LiveStep, start: StartStep) -> Outputs:
    yield from note_start(view, step, start)
    _end(view, step, "done", {})
    yield events.Notify(step.instance, start.text, start.may_be_silent)


def end_as_done(view: View, step: LiveStep, ended: Ended) -> None:
    _end(view, step, "done", {step.name: _result_of(ended.run.ending.text or "")})


def end_as_failed(view: View, step: LiveStep, ended: Ended) -> None:
    failure = ended.run.ending.failure
    _end(view, step, "failed", {"error": failure.cause if failure else "It tried to ask above its grant."})


def end_as_decided(view: View, step: LiveStep, decision: events.Decision) -> None:
    _end(view, step, _ENDINGS[decision.name], {step.name: decision.text})


def end_as_denied(view: View, step: LiveStep, _: Event) -> None:
    _end(view, step, "denied", {})


def hand_in(view: View, step: LiveStep, _: Event) -> Outputs:
    yield events.StepEnded(step.instance, step)


def stop_instance(view: View, step: LiveStep, _: Event) -> Outputs:
    yield events.Stop(step.instance)


def stop_work(view: View, step: LiveStep, _: Event) -> Outputs:
    yield events.Stop(step.run)


def withdraw_question(view: View, step: LiveStep, _: Event) -> Outputs:
    yield events.Withdraw(step.ref)


def discard(view: View, step: LiveStep, _: Event) -> None:
    """Its run or its question ends by itself."""


def _end(view: View, step: LiveStep, ending: str, data: Json) -> None:
    step.ending, step.data, step.due, step.ref = ending, data, view.now, ""


def _result_of(text: str) -> Any:
    """A JSON object or list is kept as one, so that later steps can name its fields."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text, parse_constant=lambda _: None)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
        if 0 < nesting_of(value) <= MAX_NESTING:
            return value
    return text


machine = BuiltIn(StepChart, LiveStep, globals())
