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
from watchbill.workflows.naming import EVENT, check_name, label_of
from watchbill.workflows.options import read_options
from watchbill.workflows.steps import ENDINGS, TIMERS, Step
from watchbill.workflows.templates import moment_of, names_in

MAX_STATES, MAX_DEPTH = 200, 10


@dataclass(eq=False)
class Node:
    declared: model.State
    parent: "Node | None"
    children: "list[Node]" = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    histories: "list[Node]" = field(default_factory=list)
    remembers: str = ""
    """For a history state: "shallow" or "deep"."""
    initial: "list[Node]" = field(default_factory=list)
    """The states that entering it leads to, with no history."""

    @property
    def is_history(self) -> bool:
        return bool(self.remembers)

    @property
    def opening(self) -> model.Transition | None:
        """Its initial transition, or a history state's default one."""
        if self.declared.parallel:
            return None
        return next((each for each in self.declared.transitions if each.initial or self.is_history), None)

    @property
    def name(self) -> str:
        """As the journal and the diagrams show it."""
        return label_of(self.declared.id)

    @property
    def transitions(self) -> list[model.Transition]:
        return [each for each in self.declared.transitions if not (each.initial or self.is_history)]

    def and_above(self) -> "list[Node]":
        return [self, *(self.parent.and_above() if self.parent else ())]

    def and_below(self) -> "list[Node]":
        return [self, *(node for child in self.children for node in child.and_below())]

    def ends_in(self, event: str) -> bool:
        return any(event in ENDINGS[step.kind] for step in self.steps)


@dataclass
class Tree:
    nodes: dict[str, Node] = field(default_factory=dict)
    histories: dict[str, Node] = field(default_factory=dict)
    start: list[Node] = field(default_factory=list)
    """The targets of the chart's own initial transition."""

    @property
    def initial(self) -> list[Node]:
        return self.defaults(self.start)

    def targets(self, written: object) -> list[Node]:
        """Raises ValueError."""
        known, names = self.nodes | self.histories, str(written or "").split()
        for name in names:
            if label_of(name) not in known:
                raise ValueError(f"there is no state {name!r}. {suggestion(name, known)}")
        return together([known[label_of(name)] for name in names])

    def defaults(self, targets: list[Node]) -> list[Node]:
        """With each history state replaced by where it leads at first."""
        return [each for target in targets for each in (target.initial if target.is_history else [target])]


def first_of(siblings: list[Node]) -> Node:
    first, *others = [node for node in siblings if node.declared.initial] or siblings[:1]
    if others and not (first.parent and first.parent.declared.parallel):
        raise ValueError(f"{first.declared.id} and {others[0].declared.id} are both initial. Choose one.")
    return first


@contextmanager
def place(where: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{where}: {error}") from None


def read_tree(definition: Definition) -> Tree:
    """Raises ValueError."""
    tree = Tree()

    def make(declared: model.State, parent: Node | None, among: dict[str, Node]) -> Node:
        check_name(declared.id)
        node = Node(declared, parent)
        if len(tree.nodes) + len(tree.histories) == MAX_STATES or len(node.and_above()) > MAX_DEPTH:
            raise ValueError(f"it has over {MAX_STATES} states, or nests over {MAX_DEPTH} deep. Split it.")
        if node.name in tree.nodes or node.name in tree.histories:
            raise ValueError(f"state {declared.id}: another state has this name. Rename one.")
        return among.setdefault(node.name, node)

    def add(declared: model.State, parent: Node | None) -> Node:
        node = make(declared, parent, tree.nodes)
        with place(f"state {declared.id}"):
            for index, invoked in enumerate(declared.invocations):
                node.steps.append(
                    _step(invoked, declared.id, definition.options.get((declared.id, index), {}))
                )
            _check_steps(node)
        node.children = [add(child, node) for child in declared.states.values()]
        for each in declared.history.values():
            history = make(model.State(each.id, transitions=each.transitions), node, tree.histories)
            if each.type not in ("shallow", "deep") or not node.children:
                raise ValueError(
                    f"state {each.id}: a history is shallow or deep, in a state with states. Correct it."
                )
            history.remembers = each.type
            node.histories.append(history)
        return node

    if not (top := [add(declared, None) for declared in definition.chart.states.values()]):
        raise ValueError("it has no states. Add some.")
    for node in (*tree.histories.values(), *tree.nodes.values()):
        with place(f"state {node.declared.id}"):
            _link(node, tree)
    for history in tree.histories.values():
        assert history.parent
        history.initial = history.initial or history.parent.initial
    tree.start = tree.targets(definition.start) or [first_of(top)]
    return tree


def _link(node: Node, tree: Tree) -> None:
    """Checks its targets, and finds where it leads when it is entered."""
    for transition in node.declared.transitions:
        tree.targets(transition.target)
    named = tree.targets(node.opening.target) if node.opening else []
    if node.opening and (node.opening.event or node.opening.cond or node.opening.unless or not named):
        raise ValueError("its first transition has a target, and no event or guard. Correct it.")
    outer = node.parent if node.is_history else node
    for target in named:
        if outer not in target.and_above()[1:] or (node.is_history and target.is_history):
            raise ValueError(
                f"it cannot start in {target.declared.id}. Name a state inside {outer and outer.declared.id}."
            )
    first = node.children and [first_of(node.children)]
    node.initial = node.children if node.declared.parallel else tree.defaults(named) or first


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


def together(targets: list[Node]) -> list[Node]:
    """Raises ValueError, unless they can all be active at once."""
    for one, other in combinations(
        (each.parent if each.is_history and each.parent else each for each in targets), 2
    ):
        shared = next((node for node in one.and_above() if node in other.and_above()), None)
        if not (shared and shared.declared.parallel):
            raise ValueError(f"{one.name} and {other.name} cannot be active together. Give one target.")
    return targets


def entered(*targets: Node) -> set[Node]:
    """The states that are active once these are entered from outside, with no history."""
    active = {node for target in targets for node in target.and_above()}
    waiting = list(active)
    for node in waiting:
        if node.children and (node.declared.parallel or active.isdisjoint(node.children)):
            inner = node.children if node.declared.parallel else node.initial
            new = {above for each in inner for above in each.and_above()} - active
            active |= new
            waiting += new
    return active
