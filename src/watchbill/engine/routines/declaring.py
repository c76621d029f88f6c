"""The file declares and the store remembers: this keeps the two in step."""

from watchbill.config import checks
from watchbill.config.fields import parse_id
from watchbill.config.home import Config
from watchbill.config.loading import blaming, validate
from watchbill.config.routines import DEFAULT_WATCH, SCHEDULE_KEYS, WATCH_ID, RoutineConfig
from watchbill.engine.bots import must_exist
from watchbill.engine.context import BRIEF_READER, Context
from watchbill.engine.inputs import Declare, Delete, Prune, Stop
from watchbill.engine.machine import Concern
from watchbill.engine.routines.machine import RoutineMachine
from watchbill.engine.routines.slots import Schedule
from watchbill.engine.signals import Configured, CreateWatch, Mended, Switched
from watchbill.engine.state import Document, Routine
from watchbill.errors import ConfigError, InputError, Refused
from watchbill.times.parsing import in_utc, zone_named
from watchbill.values import Json

concern = Concern({Routine.table: RoutineMachine})


def load_specs(context: Context) -> None:
    """Where the file and the store both declare an id, the file wins."""
    _gather_specs(context, {})


def _gather_specs(context: Context, checked: dict[str, RoutineConfig]) -> None:
    """`checked` spares the stored routines that have not changed a second validation."""
    config, memory = context.config, context.memory
    context.specs = {
        name: checked.get(name) or validate(RoutineConfig, routine.declared, folder=config.folder)
        for name, routine in context.tables.routines.items()
        if routine.declared is not None
    } | config.routines
    memory.briefing = [
        name for name, spec in context.specs.items() if spec.briefing and config.kind == "personal"
    ]
    memory.idlers = [name for name, spec in context.specs.items() if spec.idle]
    memory.listeners, memory.followers = {}, {}
    for name, spec in context.specs.items():
        if spec.on:
            memory.listeners.setdefault(spec.on, []).append(name)
        if spec.workflow:
            for event in sorted(set().union(*spec.workflow.listens.values())):
                memory.followers.setdefault(event, []).append(name)


def check_against_state(context: Context, config: Config) -> None:
    """Whether a schedule can ever fire depends on the time, and on whether the home knows it already."""
    with blaming(config.file):
        for name, spec in config.routines.items():
            _check_if_new(context, config, name, spec)


def _check_if_new(context: Context, config: Config, name: str, spec: RoutineConfig) -> None:
    if spec.on in (f"{name}.ended", f"{name}.succeeded", f"{name}.failed"):
        problem = "a routine cannot wake itself, so it can never fire. Name another event, or use every."
        raise ConfigError(f"routines.{name}.on", problem)
    if spec.at or spec.active_hours:
        known = context.tables.routines.get(name)
        zone = zone_named(spec.timezone or config.timezone or context.tables.home.reported_zone)
        if spec.at and spec.expires and in_utc(spec.expires, zone) <= in_utc(spec.at, zone):
            problem = "it expires before it is due, so it can never fire. Move or remove expires."
            raise ConfigError(f"routines.{name}.expires", problem)
        if not known or not Schedule(name, spec, zone).same_timing(known.schedule):
            checks.check_not_past(config, name, spec, zone, context.now)
        checks.check_hours(name, spec, zone, known.created if known else context.now)


@concern.on(Configured)
def _follow_config(context: Context, _: Configured) -> None:
    load_specs(context)
    for name, routine in list(context.tables.routines.items()):
        if name not in context.specs or (context.specs[name].briefing and context.config.kind == "team"):
            _withdraw(context, routine)
    for name, spec in context.specs.items():
        if not (spec.briefing and context.config.kind == "team"):
            _follow_spec(context, name)


def _follow_spec(context: Context, name: str, declared: Json | None = None) -> None:
    spec, routine = context.specs[name], context.tables.routines.get(name)
    new = routine is None
    routine = routine or Routine(id=name, state="idle", created=context.now, declared=declared)
    if (
        new
        or routine.declared_bot != spec.bot
        or (spec.briefing and routine.owner not in context.config.bots)
    ):
        # A briefing routine stays with its bot until a handover. Any other follows the proactive bot.
        if name not in context.tables.handovers:
            routine.owner = spec.bot or (context.config.proactive_bot if spec.briefing else None)
        routine.declared_bot = spec.bot
        context.tables.save(routine)
    machine = RoutineMachine(context, routine)
    if routine.paused_because in ("removed", "expired"):
        machine.send("resume")
    elif routine.schedule != machine.schedule.fingerprint() and machine.send("rescheduled"):
        context.signals += [Switched(name)]
        loops = (each for each in context.tables.problems.values() if each.kind == "loop")
        context.signals += [Mended("loop", loop.subject) for loop in loops if name in loop.details]
    if routine.state == "waiting-busy":
        machine.join_bot_queue()
    if spec.briefing and new and _briefing_on_its_way(context):
        machine.pause_reason = "replaced"
        machine.send("pause")
    elif spec.briefing and (new or context.watch_of(BRIEF_READER) is not routine):
        machine.send("claim")


def _briefing_on_its_way(context: Context) -> bool:
    """Whether this config also began to hand over the briefing routine that is on."""
    handovers = filter(None, map(context.tables.handovers.get, context.memory.briefing))
    return any(handover.state == "noticed" and handover.was_on for handover in handovers)


def _withdraw(context: Context, routine: Routine) -> None:
    machine = RoutineMachine(context, routine)
    machine.pause_reason = "removed"
    machine.send("pause")
    if routine.run in context.tables.runs and routine.run not in context.tables.instances:
        context.dispatch(Stop(routine.run))


@concern.on(CreateWatch)
def _create_watch(context: Context, _: CreateWatch) -> None:
    _store(context, WATCH_ID, dict(DEFAULT_WATCH))


def _store(context: Context, name: str, declared: Json) -> Routine:
    known = context.tables.routines.get(name)
    if known:
        context.tables.save(known).declared = declared
    context.specs[name] = validate(RoutineConfig, declared, folder=context.config.folder)
    if context.specs[name].briefing and name not in context.memory.briefing:
        context.memory.briefing.append(name)
    _follow_spec(context, name, declared)
    _gather_specs(context, context.specs)
    return context.tables.routines[name]


def _stored_routine(context: Context, name: str) -> Routine:
    must_exist(name, "routine", context.specs)
    if name in context.config.routines:
        raise Refused(
            f"{name} is declared in {context.config.file or 'the config'}. Change it there, or pause it."
        )
    return context.tables.routines[name]


@concern.on(Declare)
def _declare(context: Context, command: Declare) -> Json:
    name, config = command.routine, context.config
    try:
        parse_id(name)
    except ValueError as error:
        raise InputError(str(error)) from None
    if command.new and name in context.specs:
        raise Refused(f"There is a routine {name!r} already. Change that one, or choose another id.")
    before = {} if command.new else _stored_routine(context, name).declared or {}
    if command.keys.keys() & SCHEDULE_KEYS:
        before = {key: value for key, value in before.items() if key not in SCHEDULE_KEYS}
    declared = {key: value for key, value in (before | command.keys).items() if value is not None}
    with blaming("", f"routines.{name}"):
        spec = validate(RoutineConfig, declared, folder=config.folder)
    checks.check_routine_count(config, len(context.specs.keys() | {name}))
    checks.check_routine(config, name, spec)
    _check_if_new(context, config, name, spec)
    routine = _store(context, name, declared)
    routine.touched_by_person = True
    return {"routine": name, "next_slot": routine.next_slot and routine.next_slot.isoformat()}


@concern.on(Delete)
def _delete(context: Context, command: Delete) -> Json:
    routine = _stored_routine(context, command.routine)
    _withdraw(context, routine)
    context.tables.drop(routine)
    _gather_specs(context, context.specs)
    context.signals.append(Switched(routine.id))
    return {"routine": routine.id, "deleted": True}


@concern.on(Prune)
def _prune(context: Context, _: Prune) -> Json:
    tables, config = context.tables, context.config
    readers = {context.reader_of(name) for name, spec in context.specs.items() if spec.checks}
    sources = config.mail.keys() | config.calendars.keys()
    orphans: list[Document] = [
        *(routine for name, routine in tables.routines.items() if name not in context.specs),
        *(bot for name, bot in tables.bots.items() if name not in config.bots),
        *(
            ledger
            for name, ledger in tables.ledgers.items()
            if name.startswith("seen/") and name[5:] not in readers
        ),
        *(
            read
            for read in (*tables.sources.values(), *tables.mail.values(), *tables.meetings.values())
            if read.reader not in readers or read.source not in sources
        ),
    ]
    dropped: dict[str, int] = {}
    for orphan in orphans:
        tables.drop(orphan)
        dropped[orphan.table] = dropped.get(orphan.table, 0) + 1
    return {"dropped": dropped}
