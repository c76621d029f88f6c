"""The held events that an instance has yet to get. It takes those that it listens for, oldest first.

One with its key stays until then. One for all instances is offered as it comes, or, to an instance whose
start waited or that stood still, as that catches up.
"""

from collections.abc import Generator, Iterator
from heapq import merge

from watchbill.engine import events
from watchbill.engine.outputs import Output, Outputs, Record, Taken
from watchbill.engine.state import Instance, NamedEvent
from watchbill.engine.view import View
from watchbill.engine.workflows.reaction import Reaction, Unreadable, next_send
from watchbill.values import Failure
from watchbill.workflows.steps import QUESTIONS, TIMERS
from watchbill.workflows.workflow import Workflow


def take(view: View, instance: Instance, reaction: Reaction, event: NamedEvent) -> Outputs:
    if event.key or instance.behind_since is not None:
        yield Taken(instance.state)
        yield from catch_up(view, instance, reaction)
        return
    try:
        yield from _hear(instance, reaction, event)
    except Failure:
        if not reaction.moved:
            yield from fall_behind(instance, event)
        raise


def fall_behind(instance: Instance, event: NamedEvent) -> Outputs:
    """For one that is stranded or has failed."""
    if not event.key and instance.behind_since is None:
        yield Taken(instance.state)
        instance.behind_since = event.number - 1


def has_news(view: View, instance: Instance, workflow: Workflow) -> bool:
    if instance.behind_since is not None and not _is_on_its_way(view, instance, workflow):
        return True
    return any(_is_news(instance, workflow, event) for event in _held(view, instance))


def catch_up(view: View, instance: Instance, reaction: Reaction) -> Generator[Output, None, bool]:
    """Up to the first event that moves it, and says whether there was one.

    While it is on its way, the events that it does not listen for stay: on time, it would be further.
    """
    workflow, any_stays = reaction.workflow, False
    for event in _held(view, instance):
        if not _is_news(instance, workflow, event):
            any_stays = any_stays or not event.key
        elif (yield from _hear(instance, reaction, event)):
            return True
        elif any_stays:
            instance.turned_down_until = max(instance.turned_down_until, event.number)
        else:
            _pass(instance, event)
    if not (any_stays and _is_on_its_way(view, instance, workflow)):
        instance.behind_since = None
    return False


def _held(view: View, instance: Instance) -> Iterator[NamedEvent]:
    routine, since = instance.routine, instance.behind_since
    own = view.tables.members("held_for", f"{routine}/{instance.key}") if instance.key else ()
    if since is None:
        return iter(own)
    for_all = (each for each in view.tables.members("held_for", f"{routine}/") if each.number > since)
    return merge(own, for_all, key=lambda event: event.number)


def _is_news(instance: Instance, workflow: Workflow, event: NamedEvent) -> bool:
    offered = not event.key and event.number <= instance.turned_down_until
    return not offered and workflow.listens_in(instance.state, event.name)


def _is_on_its_way(view: View, instance: Instance, workflow: Workflow) -> bool:
    """A step works, or a timer is due."""
    steps = (step for node in workflow.active(instance.state) for step in node.steps)
    timers = (next_send(instance), *(step.due for step in view.tables.steps_of(instance.id)))
    return any(step.kind not in TIMERS + QUESTIONS for step in steps) or any(map(view.reached, timers))


def _pass(instance: Instance, event: NamedEvent) -> None:
    if instance.behind_since is not None:
        instance.behind_since = max(instance.behind_since, event.number)


def _hear(instance: Instance, reaction: Reaction, event: NamedEvent) -> Generator[Output, None, bool]:
    """If a guard fails the instance, it has not had the event, which stays for its repair."""
    taken = False
    try:
        for output in reaction.hear(event.name, event.data):
            yield output
            if type(output) is Taken and not taken:
                taken, instance.rounds = True, event.rounds
                _pass(instance, event)
                yield events.EventHeard(event.id, instance.id)
                if event.confined:  # The event may end the run, and what follows that end is confined too.
                    yield events.HeardOutsider(instance.id)
    except Unreadable as failure:
        yield Record("event_unread", {"event": event.name, "cause": failure.cause})
        yield events.EventUnread(event.id, failure.cause)
        return False
    if event.key and not taken:
        yield events.EventHeard(event.id, "")
    return taken
