"""The guards and actions of the `move` chart. Each event is one commit, whatever it leads to."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from watchbill.charts.move import MoveChart
from watchbill.config import checks
from watchbill.config.loading import validate
from watchbill.config.routines import RoutineConfig
from watchbill.engine import handover
from watchbill.engine.context import BRIEF_READER
from watchbill.engine.machine import Machine
from watchbill.engine.moves import arrival, cargo, merging
from watchbill.engine.moves.cargo import Cargo
from watchbill.engine.moves.stored_bots import merged
from watchbill.engine.routines.declaring import load_specs
from watchbill.engine.routines.machine import RoutineMachine
from watchbill.engine.signals import Configured, LookAtHandovers, Mended, Switched, Trouble
from watchbill.engine.state import Move, Routine, Run
from watchbill.engine.watch import sources
from watchbill.engine.watch.setup import SetupMachine
from watchbill.errors import ConfigError, InputError, Refused, WatchbillError
from watchbill.values import Json


class MoveMachine(Machine[Move]):
    chart = MoveChart
    kept_when_final = True
    # What the event in hand brought with it.
    cargo: Cargo
    receipt: Cargo | None = None
    destination = ""
    force = False
    check_only = False
    refusal: WatchbillError | None = None

    def tags(self) -> Json:
        return {"move": self.document.id}

    def finish(self) -> None:
        """A move that was given back is remembered, so that its archive is never imported again."""
        if self.document.state != "given-back":
            self.context.tables.drop(self.document)

    def _routine(self, routine: Routine) -> RoutineMachine:
        return RoutineMachine(self.context, routine)

    def _reconfigure(self) -> None:
        context = self.context
        context.config = merged(context.file_config, context.tables.bots, context.tables.routines)
        load_specs(context)
        context.signals.append(Configured())

    # The source

    def _stoppable(self) -> list[Routine]:
        return [r for r in cargo.declared_routines(self.context) if r.state != "handed-over" and not r.run]

    def routine_can_stop(self) -> bool:
        return bool(self._stoppable())

    def work_unfinished(self) -> bool:
        return bool(self.context.tables.runs or self.context.tables.notes)

    def assistant_used(self) -> bool:
        return cargo.assistant_used(self.context)

    def assistant_has_routine(self) -> bool:
        return cargo.assistant_has_routine(self.context)

    def same_destination(self) -> bool:
        return self.destination == self.document.to

    def destination_let_go(self) -> bool:
        """Any home can say that nothing arrived. Only the destination's word for that counts."""
        receipt, move = self.receipt, self.document
        return bool(receipt and receipt.move == move.id and (receipt.tables or receipt.origin == move.to))

    def forced(self) -> bool:
        return self.force

    def freeze_home(self) -> None:
        self.context.tables.save(self.context.tables.home).frozen = self.document.id
        what, fix = (
            "This home is frozen for a move, and starts nothing.",
            "Use the other home, or `watchbill move --undo`.",
        )
        self.context.signals.append(Trouble("frozen", "home", what, "", fix))

    def stop_routines(self) -> None:
        for routine in self._stoppable():
            self._routine(routine).release()

    def stop_reading(self) -> None:
        for reader in dict.fromkeys(source.reader for source in self.context.tables.sources.values()):
            sources.interrupt(self.context, reader)

    def take_assistant(self) -> None:
        self.document.with_assistant = True

    def bind(self) -> None:
        self.document.to = self.destination

    def take_back(self) -> None:
        """The routines go on from where the destination stopped, on the bots that they had here."""
        assert self.receipt
        context, theirs = self.context, self.receipt.documents
        briefings = [routine for name, routine in theirs.routines.items() if name in context.memory.briefing]
        ousted = all(routine.paused_because for routine in briefings)
        for name, routine in theirs.routines.items():
            if name in context.specs:
                own = context.tables.routines[name]
                # Either it was never turned on there, or it was replaced by one that stays there, paused.
                if routine.paused_because == "arrived" or (ousted and routine.paused_because == "replaced"):
                    routine.paused_because = own.paused_because
                kept = {key: getattr(own, key) for key in ("owner", "declared_bot", "assistants")}
                declared = self._declaration_taken_back(own, routine)
                context.tables.save(replace(routine, state="handed-over", declared=declared, **kept))
        for name in self.receipt.deleted:
            if name in context.specs:
                context.tables.save(context.tables.routines[name]).paused_because = "person"
                self.document.notes.append(f"{name} was deleted in the other home, so it is paused here.")
        for bot in theirs.bots.values():
            merging.merge_memory(context, bot)
        load_specs(context)
        merging.merge_reading(context, theirs)

    def _declaration_taken_back(self, own: Routine, theirs: Routine) -> Json | None:
        config = self.context.config
        if theirs.declared == cargo.declaration(self.context, own.id):
            return own.declared
        if own.id not in config.routines:
            with suppress(ConfigError):
                checks.check_routine(
                    config, own.id, validate(RoutineConfig, theirs.declared, folder=config.folder)
                )
                return theirs.declared
        self.document.notes.append(
            f"{own.id} was declared differently in the other home. This home's declaration holds."
        )
        return own.declared

    def thaw(self) -> None:
        context = self.context
        context.tables.save(context.tables.home).frozen = ""
        for routine in list(context.tables.routines.values()):
            if routine.state == "handed-over":
                spec = context.specs.get(routine.id)
                if spec is None or (spec.briefing and context.config.kind == "team"):
                    routine.paused_because = routine.paused_because or "removed"
                self._routine(routine).land()
        context.signals += [Configured(), LookAtHandovers(), Mended("frozen", "home")]

    # The destination

    @cached_property
    def _fit(self) -> arrival.Plan | ConfigError:
        try:
            return arrival.plan_arrival(self.context, self.cargo)
        except ConfigError as error:
            return error

    @property
    def plan(self) -> arrival.Plan:
        assert isinstance(self._fit, arrival.Plan)
        return self._fit

    def _arrivals(self) -> list[Routine]:
        names = self.document.routines.values()
        return [self.context.tables.routines[name] for name in names if name in self.context.specs]

    def _own_briefings(self) -> list[Routine]:
        arrived = self.document.routines.values()
        return [
            self.context.tables.routines[name] for name in self.context.memory.briefing if name not in arrived
        ]

    def runs_of_arrivals(self) -> list[Run]:
        move = self.document
        return [
            run
            for run in self.context.tables.runs.values()
            if run.routine in move.routines.values()
            or run.bot in move.bots
            or (run.reader == BRIEF_READER and move.sources)
        ]

    def team_home(self) -> bool:
        return self.context.config.kind == "team"

    def meant_for_another(self) -> bool:
        identity = self.context.tables.home.identity
        return self.cargo.origin == identity or self.cargo.to not in ("", identity)

    def home_frozen(self) -> bool:
        return bool(self.context.tables.home.frozen)

    def does_not_fit(self) -> bool:
        return isinstance(self._fit, ConfigError)

    def namesake_running(self) -> bool:
        return any(run.routine in self.plan.were_here for run in self.context.tables.runs.values())

    def only_checking(self) -> bool:
        return self.check_only

    def addressed(self) -> bool:
        return bool(self.cargo.to)

    def brings_briefing(self) -> bool:
        return any(routine.id in self.context.memory.briefing for routine in self._arrivals())

    def arrivals_running(self) -> bool:
        return bool(self.runs_of_arrivals())

    def leave_assistant(self) -> None:
        arrival.leave_assistant(self.cargo)

    def refuse_as_misdirected(self) -> None:
        self.refusal = InputError(
            "This move is not for this home. If the home is its source, or was copied from it with its "
            "state.json, choose another destination: a folder with only a watchbill.toml will do."
        )

    def refuse_as_frozen(self) -> None:
        self.refusal = Refused("The destination is frozen for a move of its own. Undo that one first.")

    def refuse_as_misfit(self) -> None:
        error = self._fit
        assert isinstance(error, ConfigError)
        self.refusal = ConfigError(
            error.key, f"the move does not fit: {error.problem}", self.context.config.file
        )

    def refuse_as_running(self) -> None:
        self.refusal = Refused(
            "A routine that both homes declare has an unfinished run in the destination. "
            "Let it end or stop it, then try again."
        )

    def take_in(self) -> None:
        context, move, plan, theirs = self.context, self.document, self.plan, self.cargo.documents
        for name, bot in theirs.bots.items():
            kept = merging.merge_memory(context, bot)
            if name in plan.bots:
                kept.declared, kept.rank = plan.bots[name].declared, plan.bots[name].rank
        for routine in plan.routines.values():
            context.cancel((routine.table, routine.id))
            if waiting := context.tables.handovers.get(routine.id):
                handover.HandoverMachine(context, waiting).send("overruled")
            context.tables.save(routine)
        self._reconfigure()
        merging.merge_reading(context, theirs)
        for thread in cargo.thread_ids(theirs.bots, theirs.routines):
            for line in self.cargo.threads.get(thread, ()):
                # Each home numbers its runs from 1, and a thread keeps each run's lines together.
                runs = {key: f"{move.id}-{line[key]}" for key in ("run", "resumes") if key in line}
                context.output.threads.setdefault(thread, []).append({"at": context.stamp} | line | runs)
        move.routines = {name: routine.id for name, routine in plan.routines.items()}
        move.bots, move.were_here, move.notes = list(theirs.bots), plan.were_here, plan.notes
        move.arrived, move.declared_bots = True, list(plan.bots)
        move.sources = sorted({source.source for source in theirs.sources.values()})

    def keep_paused(self) -> None:
        on = [routine for routine in self._arrivals() if not routine.paused_because]
        for routine in on:
            routine.paused_because = "arrived"
        if on:
            self.document.notes.append(
                "The move names no destination, so another home could take it too. Turn on in one home only, "
                f"with `watchbill resume`: {', '.join(routine.id for routine in on)}."
            )

    def _pause(self, routine: Routine, reason: str) -> bool:
        machine = self._routine(routine)
        machine.pause_reason = reason
        return machine.send("pause")

    def pause_own_briefings(self) -> None:
        for routine in self._own_briefings():
            if self._pause(routine, "replaced"):
                self.document.notes.append(f"This home's own {routine.id} is paused.")
            if waiting := self.context.tables.handovers.get(routine.id):
                handover.HandoverMachine(self.context, waiting).send("overruled")
        SetupMachine(self.context, self.context.tables.setup).send("look")

    def land_routines(self) -> None:
        context, bot = self.context, self.context.config.proactive_bot
        for routine in self._arrivals():
            self._routine(routine).land()
        on = context.watch_of(BRIEF_READER)
        for routine in self._arrivals():
            if routine.id in context.memory.briefing and context.config.bots[bot].assistant:
                if routine.owner == bot:
                    routine.assistants = list(dict.fromkeys([*routine.assistants, bot]))
                elif routine.owner == self.cargo.proactive_bot and on in (routine, None):
                    handover.begin(context, routine, bot, by_person=False)

    def let_go(self) -> None:
        for routine in self._arrivals():
            self._routine(routine).release()
        for reader in self._readers():
            sources.interrupt(self.context, reader)

    def _readers(self) -> list[str]:
        brief = [] if self.team_home() else [BRIEF_READER]
        return list(dict.fromkeys([*brief, *(self.context.reader_of(r.id) for r in self._arrivals())]))

    def write_receipt(self) -> None:
        context, move = self.context, self.document
        receipt = Cargo(move=move.id, origin=context.tables.home.identity)
        if move.arrived:
            for name, here in move.routines.items():
                if here in context.specs:
                    routine = context.tables.routines[here]
                    receipt.add(replace(routine, id=name, declared=cargo.declaration(context, here)))
                else:
                    receipt.deleted.append(name)
            cargo.pack_bots(context, receipt, [name for name in move.bots if name in context.config.bots])
            cargo.pack_reading(context, receipt, self._readers(), move.sources)
        move.receipt = receipt.encoded()

    def clear_out(self) -> None:
        """Nothing here goes on with what the source is about to do again, not even this home's own watch."""
        context, move, tables = self.context, self.document, self.context.tables
        if set(move.sources) & (context.config.mail.keys() | context.config.calendars.keys()):
            for routine in self._own_briefings():
                if self._pause(routine, "moved") or routine.paused_because == "replaced":
                    tables.save(routine).paused_because = "moved"
            if tables.setup.state != "done":
                SetupMachine(context, tables.setup).send("given_back")
        for routine in self._arrivals():
            if routine.id in move.were_here or routine.id in context.config.routines:
                routine.paused_because = "moved"
                self._routine(routine).land()
            else:
                tables.drop(routine)
                context.signals.append(Switched(routine.id))
        load_specs(context)
        needed = {name for spec in context.specs.values() for name in (spec.bot, spec.gate)}
        for name in move.declared_bots:
            if name not in needed:
                tables.save(context.bot(name)).declared = None
        self._reconfigure()
