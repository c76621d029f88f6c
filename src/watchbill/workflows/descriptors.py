"""Turns the `event` of each transition into what the compiled chart listens for."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from watchbill.spelling import suggestion
from watchbill.workflows.naming import (
    ANY,
    DONE_STATE,
    EVENT,
    descriptor_of,
    first_word,
    is_reserved,
    label_of,
)
from watchbill.workflows.scope import COMMUNICATION, EXECUTION
from watchbill.workflows.steps import ENDINGS, STEP_EVENTS
from watchbill.workflows.tree import Node


def ending_of(event: str, state: str) -> str:
    """How a step of that state ends. `done.state` is the standard's."""
    return f"{event}.{state}" + "_" * (state == "state")


@dataclass
class Descriptors:
    nodes: dict[str, Node]
    ids: dict[Node, str]
    endings: Collection[str]
    """Of the chart's steps. The chart cannot send these, so the two never mix."""
    own: Collection[str]
    """The first words of the events that it raises or sends."""
    is_open: bool
    """Whether it may have more of them, or is in SCXML, where any name is good."""
    attributes: Collection[str]
    """The library makes each event an attribute of the machine, so these need another spelling."""
    warn: Callable[[str], None]
    compiled: dict[str, str] = field(default_factory=dict)
    """Each descriptor → its spelling in the chart."""
    outside: dict[str, set[str]] = field(default_factory=dict)
    """State → those that an outside event can match."""

    def compile(self, node: Node, written: str) -> list[str]:
        """Raises ValueError."""
        event = descriptor_of(written)
        if event != ANY and not EVENT.fullmatch(event):
            raise ValueError(
                f"an event cannot be named {written!r}. Use letters, digits and '-_.:', or end it in .*"
            )
        if not is_reserved(event):
            self.outside.setdefault(node.name, set()).add(event)
        meant = self._reserved(node, event) if is_reserved(event) else [event]
        return [self.compiled.setdefault(each, each + ".*" * (each in self.attributes)) for each in meant]

    def _reserved(self, node: Node, event: str) -> list[str]:
        word = first_word(event)
        if f"{event}.".startswith(f"{DONE_STATE}."):
            return [self._done_state(event)]
        if word not in STEP_EVENTS:
            if event not in (word, EXECUTION, COMMUNICATION) and word not in self.own:
                self.warn(f"nothing raises {event}, and no outside event can. Rename it.")
            return [event]
        own_done = event == "done" and bool(node.children)
        if word not in self.endings and (word in self.own or (self.is_open and not own_done)):
            return [event]
        if event != word:
            raise ValueError(f"an event cannot be named {event!r}. Use another name, or a step's own event.")
        return self._endings(node, event)

    def _done_state(self, event: str) -> str:
        if not (name := event.removeprefix(DONE_STATE).removeprefix(".")):
            return event
        if label_of(name) not in self.nodes:
            raise ValueError(f"there is no state {name!r}, for {event}. {suggestion(name, self.nodes)}")
        return f"{DONE_STATE}.{self.ids[self.nodes[label_of(name)]]}"

    def _endings(self, node: Node, event: str) -> list[str]:
        """A step ends in `EVENT.STATE`. Where states nest, a transition names the states that it means."""
        meant = [node] if event == "done" else node.and_below()
        events = [ending_of(event, each.name) for each in meant if each.ends_in(event)]
        if event == "done" and node.children:
            events.append(f"{DONE_STATE}.{self.ids[node]}")
        if not events:
            kinds = " or ".join(kind for kind, endings in ENDINGS.items() if event in endings)
            raise ValueError(f"nothing in it ends in {event}. Add a {kinds} step, or remove the transition.")
        return events if any(each.children for each in self.nodes.values()) else [event]
