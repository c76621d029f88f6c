"""The held events that an instance has yet to get. It takes those that it listens for, oldest first.

One with its key stays until then. One for all instances is offered once: as it comes, or, to an instance
whose start waited or that stood still, as that catches up.
"""

from collections.abc import Generator

from watchbill.engine import events
from watchbill.engine.outputs import Output, Outputs, Taken
from watchbill.engine.state import Instance, NamedEvent
from watchbill.engine.view import View
from watchbill.engine.workflows.reaction import Reaction
from watchbill.workflows.steps import QUESTIONS, TIMERS
from watchbill.workflows.workflow import Workflow


def take(view: View, instance: Instance, reaction: Reaction, event: NamedEvent) -> Outputs:
    if event.key or instance.behind_since is not None:
        yield Taken(instance.state)
        yield from catch_up(view, instance, reaction)
    else:
        yield from _hear(instance, reaction, event)


def fall_behind(instance: Instance, event: NamedEvent) -> Outputs:
    """For one that is stranded or has failed."""
    if not event.key and instance.behind_since is None:
        yield Taken(instance.state)
        instance.behind_since = event.number - 1


def has_news(view: View, instance: Instance, workflow: Workflow) -> bool:
    if instance.behind_since is not None and not _is_at_work(instance, workflow):
        return True
    return any(workflow.listens_in(instance.state, event.name) for event in _held(view, instance))


def catch_up(view: View, instance: Instance, reaction: Reaction) -> Generator[Output, None, bool]:
    """Up to the first event that moves it, and says whether there was one.

    While a step works, the events that it does not listen for stay: on time, it would be past that step.
    """
    workflow, held = reaction.workflow, _held(view, instance)
    for event in held:
        if workflow.listens_in(instance.state, event.name):
            if instance.behind_since is not None:
                instance.behind_since = max(instance.behind_since, event.number)
            if (yield from _hear(instance, reaction, event)):
                return True
    waits_on = any(not event.key and event.number > (instance.behind_since or 0) for event in held)
    if not (waits_on and _is_at_work(instance, workflow)):
        instance.behind_since = None
    return False


def _held(view: View, instance: Instance) -> list[NamedEvent]:
    held = view.tables.group("held_for", f"{instance.routine}/{instance.key}") if instance.key else []
    if (since := instance.behind_since) is not None:
        held += (
            each for each in view.tables.group("held_for", f"{instance.routine}/") if each.number > since
        )
    return sorted(held, key=lambda event: event.number)


def _is_at_work(instance: Instance, workflow: Workflow) -> bool:
    steps = (step for node in workflow.active(instance.state) for step in node.steps)
    return any(step.kind not in TIMERS + QUESTIONS for step in steps)


def _hear(instance: Instance, reaction: Reaction, event: NamedEvent) -> Generator[Output, None, bool]:
    taken = False
    for output in reaction.hear(event.name, event.data):
        yield output
        if type(output) is Taken and not taken:
            taken, instance.rounds = True, event.rounds
            yield events.EventHeard(event.id, instance.id)
            if event.confined:  # The event may end the run, and what follows that end is confined too.
                yield events.HeardOutsider(instance.id)
    if event.key and not taken:
        yield events.EventHeard(event.id, "")
    return taken
