"""Compiles a user's chart into a `Chart` that only names its guards and actions, like a built-in one."""

import keyword
import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from types import new_class
from typing import Any
from unicodedata import normalize

from statemachine import State
from statemachine.factory import StateMachineMetaclass
from statemachine.io import model
from statemachine.transition import Transition

from watchbill.charts import CHARTS, Chart
from watchbill.charts.stepping import Stepper
from watchbill.spelling import suggestion
from watchbill.values import Json
from watchbill.workflows import expressions, tree
from watchbill.workflows.data import storable
from watchbill.workflows.definition import Definition
from watchbill.workflows.expressions import Evaluate, Scope
from watchbill.workflows.options import texts_in
from watchbill.workflows.steps import ENDINGS, QUESTIONS, STEP_EVENTS, TIMERS, WORK, Step
from watchbill.workflows.templates import names_in
from watchbill.workflows.tree import Node, place
from watchbill.workflows.workflow import LEAVE, Workflow

GIVEN = ("trigger", "event", "error", "key")
"""Data that the engine sets."""
_MACHINE_ATTRIBUTES = {*dir(Chart), "title", "model", "name", "history_values", "state_field", "start_value"}

Methods = Mapping[str, Callable[..., Any]]


def compile_workflow(definition: Definition, methods: Methods, data: Json, description: str = "") -> Workflow:
    """Raises ValueError, naming the place."""
    title = re.sub(r"[^\w-]+", "-", normalize("NFC", str(definition.chart.name))).strip("-").lower()[:64]
    if not title or title in (*CHARTS, "system"):
        raise ValueError(f"it cannot be named {definition.chart.name!r}, like a built-in chart. Rename it.")
    nodes = tree.read_tree(definition)
    tree.check_paths(nodes)
    compiler = _Compiler(nodes, methods, _initial_data(definition.chart, data))
    chart = compiler.chart(title, description)
    return Workflow(
        Stepper(chart),
        nodes,
        compiler.guards,
        compiler.actions,
        compiler.listens,
        compiler.data,
        renamed=tree.read_renamed(definition, nodes),
    )


def _initial_data(definition: model.StateMachineDefinition, data: Json) -> Json:
    datamodel, data = definition.datamodel or model.DataModel(), dict(data)
    if datamodel.scripts:
        raise ValueError("a script is not supported. Use a call step.")
    for item in datamodel.data:
        with place(f"data {item.id}"):
            tree.check_name(item.id)
            if item.src:
                raise ValueError("src is not supported. Give expr.")
            data[item.id] = item.content if item.expr is None else item.expr
            if isinstance(item.expr, str):
                evaluate = expressions.from_text(item.expr, set(data), {})
                try:
                    data[item.id] = expressions.plain(evaluate(Scope(data, datetime.min.replace(tzinfo=UTC))))
                except (ArithmeticError, LookupError, TypeError, AttributeError) as error:
                    raise ValueError(f"it raises {type(error).__name__}. Correct it.") from None
    try:
        return storable(data)
    except ValueError as error:
        raise ValueError(f"its data cannot be stored: it {error}") from None


def _listed(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


def _actions_in(*blocks: model.ExecutableContent | None) -> list[Any]:
    return [action for block in blocks if block for action in block.actions]


def _actions_of(transition: model.Transition) -> list[Any]:
    return [
        *(*_actions_in(transition.before), *transition.before_refs),
        *(*_actions_in(transition.on), *transition.on_refs),
        *(*_actions_in(transition.after), *transition.after_refs),
    ]


def _shown(step: Step) -> str:
    """How the diagram shows a step, among its state's entry actions."""
    detail = (
        step.content
        if step.kind in (*TIMERS, "emit", "workflow")
        else ""
        if step.kind == "notify"
        else step.name
    )
    return f"{step.kind} {detail}" if detail else "notify the person"


class _Compiler:
    def __init__(self, nodes: dict[str, Node], methods: Methods, data: Json) -> None:
        self.nodes, self.methods, self.data = nodes, methods, data
        self.guards: dict[str, Evaluate] = {}
        self.actions: dict[str, Evaluate] = {}
        self.meanings: dict[str, str] = {}
        self.listens: dict[str, set[str]] = {name: set() for name in nodes}
        self.states: dict[Node, State] = {}
        transitions = [transition for node in nodes.values() for transition in node.transitions]
        actions = [action for transition in transitions for action in _actions_of(transition)]
        for node in nodes.values():
            actions += _actions_in(*node.declared.onentry, *node.declared.onexit)
        self.names = {
            *GIVEN,
            *data,
            *(step.name for node in nodes.values() for step in node.steps if step.kind in WORK + QUESTIONS),
            *(action.location for action in actions if isinstance(action, model.AssignAction)),
        }
        # States, events, guards and actions are all attributes of one machine.
        events = [event for transition in transitions for event in str(transition.event or "").split()]
        self._taken = {*_MACHINE_ATTRIBUTES, *STEP_EVENTS, *events}
        # The library would call an action with such a name a second time.
        self._taken |= {f"{when}_{each}" for when in ("before", "after") for each in ("transition", *events)}
        self._ids = {node: self._free(node.name.replace("-", "_")) for node in nodes.values()}
        self._named: dict[tuple[str, object], str] = {}

    def chart(self, title: str, description: str) -> type[Chart]:
        top = [node for node in self.nodes.values() if node.parent is None]
        attributes: dict[str, Any] = {self._ids[node]: self._state(node, top) for node in top}
        for node in self.nodes.values():
            with place(f"state {node.declared.id}"):
                for transition in node.transitions:
                    self._transition(node, transition)
                self._check_endings_are_handled(node)
        self._check_events_differ()
        attributes |= {"title": title, "meanings": self.meanings, "__doc__": description}
        # The library's versions of these checks do not follow the transitions of enclosing states.
        for check in ("disconnected_states", "trap_states", "final_reachability"):
            attributes[f"validate_{check}"] = False
        chart: Any = StateMachineMetaclass(title, (Chart,), attributes)
        return chart  # type: ignore[no-any-return]

    def _check_events_differ(self) -> None:
        """The library lets a transition on `a` take `a.b` as well."""
        events = sorted({event for each in self.listens.values() for event in each})
        for event in events:
            for longer in (each for each in events if each.startswith(f"{event}.")):
                raise ValueError(f"a transition on {event} would take {longer} too. Rename one.")

    def _free(self, name: str) -> str:
        while name in self._taken or keyword.iskeyword(name) or name == "v":  # The library reads v as "or".
            name += "_"
        self._taken.add(name)
        return name

    def _state(self, node: Node, siblings: list[Node]) -> State:
        declared = node.declared
        children = {self._ids[child]: self._state(child, node.children) for child in node.children}
        with place(f"state {declared.id}"):
            for step in node.steps:
                self._check_placeholders(step)
            enter = [self._action(each) for each in (*_actions_in(*declared.onentry), *declared.enter_refs)]
            leave = [self._action(each) for each in (*_actions_in(*declared.onexit), *declared.exit_refs)]
        is_region = node.parent is not None and node.parent.declared.parallel
        options = {
            "initial": is_region or node is tree.first_of(siblings),
            "final": declared.final,
            "parallel": declared.parallel,
            "enter": [*enter, *map(_shown, node.steps)],
            "exit": [*leave, *([LEAVE + node.name] if node.steps else [])],
        }
        # As in a class statement, each state takes its id from its name in the enclosing body.
        state: Any = new_class(
            self._ids[node], (State.Compound,), options, lambda body: body.update(children)
        )
        self.states[node] = state
        return self.states[node]

    def _check_placeholders(self, step: Step) -> None:
        content = () if step.kind == "call" else step.content if step.kind == "command" else [step.content]
        used = {name for text in (*content, step.key, *texts_in(step.data)) for name in names_in(text)}
        if step.each:
            used = used - {"item"} | {step.each.partition(".")[0]}
        for name in sorted(used - self.names):
            raise ValueError(f"there is no data {name!r}. {suggestion(name, sorted(self.names))}")

    def _transition(self, node: Node, declared: model.Transition) -> None:
        targets = [
            self.states[self.nodes[tree.label_of(name)]] for name in str(declared.target or "").split()
        ]
        events = [each for event in str(declared.event or "").split() for each in self._events(node, event)]
        if declared.internal and targets not in ([], [self.states[node]]):
            raise ValueError("an internal transition to another state is not supported. Make it external.")
        transition = Transition(
            self.states[node],
            None if declared.internal else targets or None,
            event=" ".join(events) or None,
            cond=[self._guard(each) for each in _listed(declared.cond)],
            unless=[self._guard(each) for each in _listed(declared.unless)],
            on=[self._action(each) for each in _actions_of(declared)],
        )
        self.states[node].transitions.add_transitions(transition)

    def _events(self, node: Node, event: str) -> list[str]:
        """A step ends in `EVENT.STATE`. Where states nest, a transition names the states that it means."""
        if event not in STEP_EVENTS:
            if (
                not tree.EVENT.fullmatch(event)
                or event in _MACHINE_ATTRIBUTES
                or event.split(".")[0] in STEP_EVENTS
            ):
                raise ValueError(
                    f"an event cannot be named {event!r}. Use another name, or a step's own event."
                )
            self.listens[node.name].add(event)
            return [event]
        meant = [node] if event == "done" else node.and_below()
        events = [f"{event}.{each.name}" for each in meant if each.ends_in(event)]
        if event == "done" and node.children:
            events.append(f"done.state.{self._ids[node]}")
        if not events:
            kinds = " or ".join(kind for kind, endings in ENDINGS.items() if event in endings)
            raise ValueError(f"nothing in it ends in {event}. Add a {kinds} step, or remove the transition.")
        return events if any(each.children for each in self.nodes.values()) else [event]

    def _check_endings_are_handled(self, node: Node) -> None:
        """A failure that nothing handles fails the instance. Any other ending must lead somewhere."""
        for step in node.steps:
            for event in (each for each in ENDINGS[step.kind] if each != "failed"):
                sources = [node] if event == "done" else node.and_above()
                if not any(
                    event in str(each.event).split() for above in sources for each in above.transitions
                ):
                    raise ValueError(
                        f"it is a dead end when its {step.kind} ends in {event}. Add a transition."
                    )

    def _guard(self, declared: Any) -> str:
        declared = declared if callable(declared) else str(declared).strip()
        if ("guard", declared) not in self._named:
            if callable(declared):
                function, evaluate = declared, expressions.from_function(declared)
                name = expressions.name_for(
                    getattr(declared, "__name__", "").replace("<lambda>", "condition")
                )
            else:
                function, evaluate = (
                    self.methods.get(declared),
                    expressions.from_text(declared, self.names, self.methods),
                )
                name = expressions.name_for(declared)
            name = self._named["guard", declared] = self._free(name)
            self.guards[name] = evaluate
            said = (function.__doc__ or "").strip().partition("\n")[0].rstrip(".") if function else ""
            self.meanings[name] = said[:1].lower() + said[1:] or f"{name if function else declared} held"
        return self._named["guard", declared]

    def _action(self, declared: Any) -> str:
        if isinstance(declared, model.AssignAction):
            name = f"{declared.location} = {declared.expr}"
            self.actions[name] = self._assignment(declared)
            return name
        if isinstance(declared, model.Action):
            kind = type(declared).__name__.removesuffix("Action").lower()
            raise ValueError(
                f"the action {kind} is not supported. Use assign, a guard, or a step such as wait."
            )
        if not callable(declared) and declared not in self.methods:
            fix = suggestion(declared, self.methods) if self.methods else "A file's only action is assign."
            raise ValueError(f"there is no action {declared!r}. {fix}")
        if ("action", declared) not in self._named:
            function = declared if callable(declared) else self.methods[declared]
            name = expressions.name_for(getattr(function, "__name__", "").replace("<lambda>", "action"))
            self._named["action", declared] = name = self._free(name)
            self.actions[name] = expressions.from_function(function)
        return self._named["action", declared]

    def _assignment(self, declared: model.AssignAction) -> Evaluate:
        tree.check_name(declared.location)
        value = expressions.from_text(str(declared.expr), self.names, self.methods)
        return lambda scope: scope.data.update({declared.location: expressions.plain(value(scope))})
