"""A definition's states with their parents and steps, and the checks on its shape."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import combinations
from typing import Any

from statemachine.io import model

from watchbill.spelling import suggestion
from watchbill.times import wording
from watchbill.workflows.definition import Definition
from watchbill.workflows.options import read_options
from watchbill.workflows.steps import ENDINGS, TIMERS, Step
from watchbill.workflows.templates import moment_of, names_in

MAX_STATES, MAX_DEPTH = 200, 10
EVENT = re.compile(r"[\w.:-]{1,128}")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")


@dataclass(eq=False)
class Node:
    declared: model.State
    parent: "Node | None"
    children: "list[Node]" = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def name(self) -> str:
        """As the journal and the diagrams show it."""
        return label_of(self.declared.id)

    @property
    def transitions(self) -> list[model.Transition]:
        return [transition for transition in self.declared.transitions if not transition.initial]

    def and_above(self) -> "list[Node]":
        return [self, *(self.parent.and_above() if self.parent else ())]

    def and_below(self) -> "list[Node]":
        return [self, *(node for child in self.children for node in child.and_below())]

    def ends_in(self, event: str) -> bool:
        return any(event in ENDINGS[step.kind] for step in self.steps)


def label_of(id: str) -> str:
    return id.replace("_", "-").rstrip("-")


def first_of(siblings: list[Node]) -> Node:
    first, *others = [node for node in siblings if node.declared.initial] or siblings[:1]
    if others and not (first.parent and first.parent.declared.parallel):
        raise ValueError(f"{first.declared.id} and {others[0].declared.id} are both initial. Choose one.")
    return first


def check_name(name: object) -> None:
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        raise ValueError(
            f"{name!r} is not a name. Start with a letter, and use up to 64 of them, digits, - and _."
        )


@contextmanager
def place(where: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def read_tree(definition: Definition) -> dict[str, Node]:
    """Raises ValueError."""
    nodes: dict[str, Node] = {}

    def add(declared: model.State, parent: Node | None) -> Node:
        check_name(declared.id)
        node = Node(declared, parent)
        if len(nodes) == MAX_STATES or len(node.and_above()) > MAX_DEPTH:
            raise ValueError(f"it has over {MAX_STATES} states, or nests over {MAX_DEPTH} deep. Split it.")
        with place(f"state {declared.id}"):
            if nodes.setdefault(node.name, node) is not node:
                raise ValueError("another state has this name. Rename one.")
            if declared.history or declared.donedata:
                raise ValueError("history and donedata are not supported. Keep what you need in data.")
            node.steps = [
                _step(invoked, declared.id, definition.options.get((declared.id, index), {}))
                for index, invoked in enumerate(declared.invocations)
            ]
            _check_steps(node)
        node.children = [add(child, node) for child in declared.states.values()]
        return node

    if not [add(declared, None) for declared in definition.chart.states.values()]:
        raise ValueError("it has no states. Add some.")
    return nodes


def read_renamed(definition: Definition, nodes: dict[str, Node]) -> dict[str, str]:
    """A state's former name → its name now. Raises ValueError."""
    renamed: dict[str, str] = {}
    for id, written in definition.formerly.items():
        now = label_of(str(id))
        if now not in nodes:
            raise ValueError(f"formerly: there is no state {id!r}. {suggestion(now, nodes)}")
        with place(f"state {id}"):
            names = written.replace(",", " ").split() if isinstance(written, str) else written
            for name in names if isinstance(names, list | tuple) else [names]:
                check_name(name)
                if label_of(name) in nodes:
                    raise ValueError(
                        f"its former name {name} is still a state's. Rename that, or remove this."
                    )
                if renamed.setdefault(label_of(name), now) != now:
                    raise ValueError(f"{renamed[label_of(name)]} was {name} too. Keep one.")
    return renamed


def _step(invoked: model.InvokeDefinition, state: str, options: dict[str, Any]) -> Step:
    kind, content = str(invoked.type or "").strip().lower(), invoked.content
    if kind not in ENDINGS:
        raise ValueError(f"there is no step {kind!r}. {suggestion(kind, ENDINGS)}")
    if invoked.src or invoked.srcexpr or invoked.params or invoked.finalize or invoked.namelist:
        raise ValueError(f"its {kind} step takes no src, params, namelist or finalize. Remove them.")
    name = invoked.id or state.replace("-", "_")
    check_name(name)
    if re.search(r"[\ud800-\udfff]", "".join(map(str, content if isinstance(content, list) else [content]))):
        raise ValueError(f"its {kind} step holds half a character. Write the character itself.")
    if not content and content != timedelta():
        raise ValueError(f"its {kind} step has no content. Add it.")
    return Step(kind, _content(kind, content), name.replace("-", "_"), **read_options(kind, options))


def _content(kind: str, content: object) -> object:
    if kind == "command":
        if not isinstance(content, str | list | tuple):
            raise ValueError("its command is not a list of arguments. Write it like [df, -h].")
        arguments = tuple(map(str, shlex.split(content) if isinstance(content, str) else content))
        if not arguments or names_in(arguments[0]):
            raise ValueError("its command must start with a fixed program. Put data only in the arguments.")
        return arguments
    if kind == "call":
        if not (callable(content) or re.fullmatch(r"[\w.]+:[\w.]+", content := str(content).strip())):
            raise ValueError('its call does not name a Python function. Write it like "module:function".')
        return content
    if kind in TIMERS:
        text = wording.duration(content) if isinstance(content, timedelta) else str(content).strip()
        if not names_in(text):
            with place(repr(text)):
                moment_of(text, datetime(2000, 1, 1, tzinfo=UTC), UTC)
        return text
    if not isinstance(content, str):
        raise ValueError(f"its {kind} step's content is not text. Put it in quotes.")
    if kind == "emit" and not EVENT.fullmatch(content.strip()):
        raise ValueError(f"{content!r} is not an event name. Use up to 128 letters, digits and '-_.:'.")
    return content.strip()


def _check_steps(node: Node) -> None:
    kinds = [step.kind for step in node.steps]
    if kinds.count("timeout") > 1 or len(kinds) - kinds.count("timeout") > 1:
        raise ValueError("it has two steps. A state has one, and perhaps a timeout: add a state.")
    if node.declared.final and (kinds or node.transitions or node.declared.states):
        raise ValueError("a final state has no steps, transitions or states. Put them in a state before it.")


def check_paths(nodes: dict[str, Node]) -> None:
    """Every state can be reached, and from each the instance can end."""
    onward = {node: _onward(node, nodes) for node in nodes.values()}
    top = [node for node in nodes.values() if node.parent is None]
    reached = _spread(entered(first_of(top)), onward)
    endings = {node for node in top if node.declared.final}
    for node in nodes.values():
        if node not in reached:
            raise ValueError(
                f"state {node.declared.id}: it is unreachable. Add a transition to it, or remove it."
            )
    # A state with no way out at all is the cause, so it is named before those that lead to it.
    for node in sorted(nodes.values(), key=lambda node: bool(onward[node] - {node})):
        if not node.children and not endings & _spread({node}, onward):
            raise ValueError(
                f"state {node.declared.id}: it is a dead end, with no path to a top-level final state. "
                "Add a transition, or mark it final."
            )


def _onward(node: Node, nodes: dict[str, Node]) -> set[Node]:
    targets: set[Node] = set()
    for source in node.and_above():
        for transition in source.transitions:
            with place(f"state {source.declared.id}"):
                targets.update(*map(entered, _targets(transition, nodes)))
    return targets


def _targets(transition: model.Transition, nodes: dict[str, Node]) -> list[Node]:
    names = str(transition.target or "").split()
    for name in names:
        if label_of(name) not in nodes:
            raise ValueError(f"there is no state {name!r}. {suggestion(name, nodes)}")
    return together([nodes[label_of(name)] for name in names])


def together(targets: list[Node]) -> list[Node]:
    """Raises ValueError, unless they can all be active at once."""
    for one, other in combinations(targets, 2):
        shared = next((node for node in one.and_above() if node in other.and_above()), None)
        if not (shared and shared.declared.parallel):
            raise ValueError(f"{one.name} and {other.name} cannot be active together. Give one target.")
    return targets


def entered(*targets: Node) -> set[Node]:
    """The states that are active once these are entered from outside."""
    active = {node for target in targets for node in target.and_above()}
    waiting = list(active)
    for node in waiting:
        if node.children and (node.declared.parallel or active.isdisjoint(node.children)):
            new = set(node.children if node.declared.parallel else [first_of(node.children)]) - active
            active |= new
            waiting += new
    return active


def _spread(start: set[Node], onward: dict[Node, set[Node]]) -> set[Node]:
    reached, waiting = set(start), list(start)
    while waiting:
        new = onward[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached
