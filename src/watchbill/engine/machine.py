"""How a concern plugs into the tick: machines for its documents, and handlers for its inputs.

A machine joins one stored document to its chart for the length of one event. Its methods are the guards
and actions that the chart names. Guards only read. Actions change the document and ask for effects.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, ClassVar, Generic, TypeVar

from watchbill.charts import Chart
from watchbill.charts.stepping import Stepper, stepper_for
from watchbill.engine.context import Context
from watchbill.engine.effects import Effect
from watchbill.engine.inputs import Result
from watchbill.engine.state import Charted, Document
from watchbill.errors import WatchbillError
from watchbill.values import Json

Kept = TypeVar("Kept", bound=Document)
Stepped = TypeVar("Stepped", bound=Charted)
Handled = TypeVar("Handled")


LONGEST_WAIT = timedelta(days=1)


class EndlessLoop(WatchbillError):
    pass


class Keeper(Generic[Kept]):
    """Keeps a document's timer and takes its effect's result."""

    def __init__(self, context: Context, document: Kept) -> None:
        self.context, self.document = context, document
        self.now, self.limits = context.now, context.limits

    def moment(self) -> datetime | None:
        """When it next needs to wake."""
        return None

    def wake(self) -> None:
        raise NotImplementedError

    def receive(self, result: Result) -> None:
        raise NotImplementedError

    def bot_freed(self) -> None:
        raise NotImplementedError

    def request(self, effect: Effect) -> None:
        self.context.request((self.document.table, self.document.id), effect)

    def reached(self, moment: datetime | None) -> bool:
        return moment is not None and moment <= self.now

    def over(self, wait_ends: datetime | None) -> bool:
        """For a wait after a failure. One that ends later than any can was set by a wrong clock."""
        longest = max(LONGEST_WAIT, self.limits.source_max_wait, self.limits.max_backoff)
        return wait_ends is None or not self.now < wait_ends <= self.now + longest


class Machine(Keeper[Stepped]):
    chart: ClassVar[type[Chart]]
    stepper: Stepper
    kept_when_final = False
    max_steps = 1_000
    """For one event, with all that it raises."""
    _raised: list[str]

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "chart"):
            cls.stepper = stepper_for(cls.chart)

    def tags(self) -> Json:
        """Whom its journal records are about."""
        return {}

    def guard_keeper(self) -> object:
        """Whose methods the guards are."""
        return self

    def finish(self) -> None:
        """Called in a final state, before the document is dropped."""

    def wake(self) -> None:
        self.send("timer")

    def then(self, event: str) -> None:
        """For actions: send `event` once this step is complete."""
        self._raised.append(event)

    def act(self, action: str) -> None:
        getattr(self, action)()

    def send(self, event: str | None) -> bool:
        """Runs the chart until it rests, and says whether `event` caused a transition.

        Without an event, it takes the eventless transitions whose guards have come to hold.
        """
        raised: list[str] = []
        self._raised = raised
        if not self._step(event):
            return False
        for _ in range(self.max_steps):
            if self.document.state not in self.stepper.resting:
                if self.stepper.is_final(self.document.state):
                    self._end()
                    return True
                if self._step(None):
                    continue
            if not raised:
                return True
            self._step(raised.pop(0))
        raise EndlessLoop(
            f"its chart took {self.max_steps} transitions without resting, around {self.document.state}."
        )

    def _end(self) -> None:
        self.context.cancel((self.document.table, self.document.id))
        self.finish()
        if not self.kept_when_final:
            self.context.tables.drop(self.document)

    def _step(self, event: str | None) -> bool:
        context, document, stepper = self.context, self.document, self.stepper
        guards = self.guard_keeper()
        step = stepper.step(document.state or stepper.initial, event, lambda name: getattr(guards, name)())
        if step is None:
            return False
        document.state = step.state
        context.tables.save(document)
        for source, target in step.moves:
            context.output.trace.append(
                {
                    "at": context.stamp,
                    "type": "transition",
                    **self.tags(),
                    "chart": stepper.chart.title,
                    "event": event or "",
                    "from": source,
                    "to": target,
                    "guards": step.guards,
                }
            )
        for action in step.actions:
            self.act(action)
        self._raised += step.raised
        return True


@dataclass
class Concern:
    keepers: dict[str, type[Keeper[Any]]] = field(default_factory=dict)
    """By table."""
    handlers: list[tuple[type, Callable[[Context, Any], Any]]] = field(default_factory=list)
    settle: Callable[[Context], None] | None = None
    """Called as a tick ends, to act once on many changes."""

    def on(
        self, kind: type[Handled]
    ) -> Callable[[Callable[[Context, Handled], Any]], Callable[[Context, Handled], Any]]:
        def register(handler: Callable[[Context, Handled], Any]) -> Callable[[Context, Handled], Any]:
            self.handlers.append((kind, handler))
            return handler

        return register
