"""The tick: inputs in, and out come a commit, effects and the next moment that it needs.

It only routes. Inputs and signals go to the concerns that handle their type, and results and timers go
to the machine of the document that they belong to.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from watchbill.config.home import Config
from watchbill.engine import bots, delivery, handover, notes, problems
from watchbill.engine.agenda import Agenda
from watchbill.engine.brief import card, morning, presence
from watchbill.engine.commit import Commit, Snapshot
from watchbill.engine.context import Context, Output
from watchbill.engine.effects import Effect
from watchbill.engine.incidents import commands as incidents
from watchbill.engine.inputs import Reload, Result, Start
from watchbill.engine.machine import Keeper
from watchbill.engine.moves import commands as moves
from watchbill.engine.moves.stored_bots import with_stored_bots
from watchbill.engine.routines import commands, declaring, events
from watchbill.engine.runs import assignments
from watchbill.engine.runs import commands as run_commands
from watchbill.engine.signals import BotFreed, ClockSetBack, Configured, Mended, Slept, Started
from watchbill.engine.tables import Key, Tables
from watchbill.engine.watch import mail, meetings, setup, sources
from watchbill.engine.workflows import commands as workflows
from watchbill.errors import InputError, Refused, WatchbillError
from watchbill.values import Json

# Handlers of one signal run in this order.
_CONCERNS = [
    module.concern
    for module in (
        handover,
        declaring,
        presence,
        bots,
        delivery,
        notes,
        sources,
        mail,
        meetings,
        run_commands,
        commands,
        events,
        moves,
        assignments,
        workflows,
        incidents,
        setup,
        problems,
        card,
        morning,
    )
]
_KEEPERS: dict[str, type[Keeper[Any]]] = {
    table: keeper for concern in _CONCERNS for table, keeper in concern.keepers.items()
}
_TIMED = {table: keeper for table, keeper in _KEEPERS.items() if keeper.moment is not Keeper.moment}
_SETTLERS = [concern.settle for concern in _CONCERNS if concern.settle]
_HANDLERS: dict[type, list[Callable[[Context, Any], Any]]] = {}
for _concern in _CONCERNS:
    for _kind, _handler in _concern.handlers:
        _HANDLERS.setdefault(_kind, []).append(_handler)

MAX_TIMERS = 1_000
"""Per tick. The rest stay due, so commands are answered between ticks however much has piled up."""
PULSE = timedelta(seconds=60)
"""While a run works the engine asks for a tick this often, so a longer gap means that the host slept."""
_SLEEP = 2 * PULSE
_NOT_JOURNALED = {"delivery": {"text"}, "brief": {"needs_you", "your_day", "important", "routines"}}


def _without_text(record: Json) -> Json:
    return {name: value for name, value in record.items() if name not in _NOT_JOURNALED[record["type"]]}


@dataclass(slots=True)
class Tick:
    commit: Commit | None
    """Store it before any effect is performed."""
    effects: list[Effect]
    trace: list[Json]
    answers: list[Any]
    """For each input: what it returned, or the WatchbillError for which it changed nothing."""
    next_moment: datetime | None


class Engine:
    def __init__(self, config: Config, snapshot: Snapshot) -> None:
        self.context = Context(config, Tables(snapshot), self._dispatch)
        self._number = snapshot.tick
        self._agenda = Agenda()
        declaring.load_specs(self.context)

    def tick(self, now: datetime, inputs: Sequence[object] = ()) -> Tick:
        context = self.context
        gap, context.now, context.stamp = now - context.now, now, now.isoformat()
        if gap > _SLEEP and self._working():
            context.signals.append(Slept(gap - PULSE))
            self._drain()
        elif gap < -PULSE:
            context.signals += [ClockSetBack(), Configured()]
            self._drain()
        answers = [self._take(given) for given in inputs]
        self._retime()
        for _ in range(MAX_TIMERS):
            if not (due := self._agenda.pop_due(now)):
                break
            self._keeper(due).wake()
            self._drain()
            self._retime()
        for settle in _SETTLERS:
            settle(context)
            if context.signals:
                self._drain()
        if context.tables.to_retime:
            self._retime()
        output, context.output = context.output, Output()
        next_moment = self._agenda.first()
        if self._working():
            next_moment = min(next_moment or now + PULSE, now + PULSE)
        return Tick(self._commit(output), output.effects, output.trace, answers, next_moment)

    def unsettled(self, within: timedelta) -> bool:
        """Whether work is under way, or a run or a queued slot goes on that soon."""
        context, routines = self.context, self.context.tables.routines
        first = self._agenda.first()
        return bool(
            context.pending
            or (first and first <= context.now)
            or any(
                table in ("runs", "instances") or (table == "routines" and routines[name].queued)
                for table, name in self._agenda.due_by(context.now + within)
            )
        )

    def _take(self, given: object) -> Any:
        try:
            answer = self._dispatch(given)
        except (InputError, Refused) as refusal:
            if isinstance(given, Start):
                raise
            answer = refusal
        self._drain()
        return answer

    def _dispatch(self, message: object) -> Any:
        if handlers := _HANDLERS.get(type(message)):
            moves.refuse_if_frozen(self.context, message)
            answer = handlers[0](self.context, message)
            for handler in handlers[1:]:
                handler(self.context, message)
            return answer
        match message:
            case Result():
                return self._deliver(message)
            case BotFreed():
                return self._offer_bot(message.bot)
            case Start():
                return self._start(message)
            case Reload():
                return self._configure(message.config)
        raise WatchbillError(f"{message!r} is not an input of the engine.")

    def _drain(self) -> None:
        while self.context.signals:
            self._dispatch(self.context.signals.popleft())

    def _start(self, start: Start) -> None:
        context, home = self.context, self.context.tables.home
        context.mode, context.started = start.mode, context.now
        if not home.identity:
            context.tables.save(home).identity = start.nonce
        context.nonce = "" if start.short_ids else start.nonce
        self._configure(context.file_config)
        if start.mode != "look":
            context.signals += [Started(), ClockSetBack()]

    def _configure(self, config: Config) -> None:
        context = self.context
        declaring.check_against_state(context, config)
        context.config = with_stored_bots(config, context.tables.bots, context.tables.routines)
        context.file_config, context.limits = config, config.limits
        context.signals += [Configured(), Mended("config", "file")]
        if context.attending:
            for table, documents in context.tables.by_name.items():
                context.tables.to_retime.update(dict.fromkeys((table, key) for key in documents))

    def _deliver(self, result: Result) -> None:
        owner = result.effect.owner
        if self.context.pending.get(owner) is not result.effect:
            return  # cancelled meanwhile
        del self.context.pending[owner]
        if owner[0] == sources.RECALL:
            sources.take_recalled(self.context, result)
        elif owner[1] in self.context.tables.by_name[owner[0]]:
            self._keeper(owner).receive(result)

    def _offer_bot(self, bot: str) -> None:
        context = self.context
        # Runs that have begun go before slots that have not. A chat goes on even while its bot is busy.
        runs, slots = context.memory.waiting_for_bot[bot], context.memory.slots_waiting[bot]
        for key in list(runs):
            self._offer(key, runs)
        while slots and not bots.is_busy(context, bot):
            key = next(iter(slots))
            del slots[key]
            self._offer(key, slots)

    def _offer(self, key: Key, waiting: dict[Key, None]) -> None:
        if key[1] in self.context.tables.by_name[key[0]]:
            self._keeper(key).bot_freed()
        else:
            waiting.pop(key, None)

    def _keeper(self, key: Key) -> Keeper[Any]:
        return _KEEPERS[key[0]](self.context, self.context.tables.by_name[key[0]][key[1]])

    def _retime(self) -> None:
        context = self.context
        for key in context.tables.to_retime:
            if keeper := _TIMED.get(key[0]):
                document = context.tables.by_name[key[0]].get(key[1])
                self._agenda.set(key, document and keeper(context, document).moment())
        context.tables.to_retime.clear()

    def _working(self) -> bool:
        return any(self.context.memory.working.values())

    def _commit(self, output: Output) -> Commit | None:
        changes = self.context.tables.take_changes()
        if not (changes or output.trace or output.history or output.threads):
            return None
        journal = [
            _without_text(record) if record["type"] in _NOT_JOURNALED else record for record in output.trace
        ]
        self._number += 1
        return Commit(self._number, changes, journal, output.history, output.threads)
