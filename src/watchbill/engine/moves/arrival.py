"""How a bundle fits into the destination. Planning changes nothing, so a refusal leaves no trace."""

from dataclasses import dataclass, field, replace
from itertools import count

from watchbill.config import checks
from watchbill.config.fields import parse_id
from watchbill.config.home import DEFAULT_BOT, BotConfig, Config
from watchbill.config.loading import errors_located_in, validate
from watchbill.config.routines import RoutineConfig
from watchbill.engine.moves.bundles import Bundle, as_table, declaration
from watchbill.engine.state import Bot, Routine
from watchbill.engine.stored_bots import merged
from watchbill.engine.view import BRIEF_READER, View
from watchbill.errors import ConfigError


@dataclass
class Plan:
    bots: dict[str, Bot] = field(default_factory=dict)
    """The ones that this home's store is to declare."""
    routines: dict[str, Routine] = field(default_factory=dict)
    """By their ids in the source."""
    were_here: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _leave_assistant(bundle: Bundle) -> None:
    """Takes the assistant, its routines and all that belongs to the brief out of the bundle."""
    theirs = bundle.documents
    assistants = [name for name, bot in theirs.bots.items() if (bot.declared or {}).get("assistant")]
    left = list(assistants)
    for name, routine in list(theirs.routines.items()):
        declared = routine.declared or {}
        owner = routine.owner or (bundle.proactive_bot if name in bundle.models else None)
        if owner in assistants or (declared.get("checks") and declared.get("deliver") == "brief"):
            del theirs.routines[name]
            left.append(name)
        else:
            # A team home has no brief, so results that went there are sent.
            declared.pop("deliver", None)
    for name in assistants:
        del theirs.bots[name]
    theirs.sources = {key: each for key, each in theirs.sources.items() if each.reader in theirs.routines}
    stayed = (
        f"A team home takes no assistant and no brief, so these stay frozen in the source: {', '.join(left)}."
    )
    bundle.notes = [stayed] if left else []


def plan_arrival(view: View, bundle: Bundle) -> Plan:
    """Raises a ConfigError that says what this home must add or change."""
    if view.config.kind == "team":
        _leave_assistant(bundle)
    plan, theirs = Plan(notes=list(bundle.notes)), bundle.documents
    if view.config.kind == "team" and not (theirs.bots or theirs.routines):
        raise ConfigError(
            "kind", "a team home takes no assistant, and the move holds nothing else. Choose a personal home."
        )
    for key, document in (*theirs.bots.items(), *theirs.routines.items()):
        try:
            parse_id(document.id if document.id == key else "")
        except ValueError as error:
            raise ConfigError("", str(error)) from None
    _plan_bots(view, bundle, plan)
    config = merged(view.file_config, view.tables.bots | plan.bots, view.tables.routines)
    checks.check_config(config)
    for name, bot in plan.bots.items():
        if (bot.declared or {}).get("assistant") and not config.bots[name].assistant:
            plan.notes.append(
                f"{config.proactive_bot} stays the assistant, so {name} is an ordinary bot here."
            )
    for routine in theirs.routines.values():
        _plan_routine(view, config, bundle, plan, routine)
    checks.check_routine_count(config, len(view.specs) + len(plan.routines) - len(plan.were_here))
    connected = config.mail.keys() | config.calendars.keys()
    briefing = any(_spec(config, routine).briefing for routine in theirs.routines.values())
    for source in theirs.sources.values():
        table = "mail" if source.place else "calendars"
        if source.source not in connected:
            if source.reader != BRIEF_READER or briefing:
                raise ConfigError(
                    f"{table}.{source.source}", "an arriving watch reads it, and it is not declared. Add it."
                )
            plan.notes.append(
                f"{source.source} is watched no more, as this home has no [{table}.{source.source}]."
            )
    zone = config.timezone or view.tables.home.reported_zone or theirs.home.reported_zone or "UTC"
    if zone != bundle.zone and plan.routines:
        plan.notes.append(f"Times of day were in {bundle.zone}, and are in {zone} here.")
    return plan


def _plan_bots(view: View, bundle: Bundle, plan: Plan) -> None:
    theirs, own = bundle.documents.bots, view.config.bots
    after = max((bot.rank for bot in view.tables.bots.values()), default=0) + 1
    for name, bot in theirs.items():
        with errors_located_in("", f"bots.{name}"):
            spec = validate(BotConfig, bot.declared)
        if spec.reports_to not in theirs:
            spec = spec.model_copy(update={"reports_to": None})
        if name not in own or _is_default(view, name):
            plan.bots[name] = replace(bot, declared=as_table(spec), rank=after + bot.rank)
        elif differing := [key for key, value in spec if value != getattr(own[name], key)]:
            plan.notes.append(
                f"The bot {name} differs in {', '.join(differing)}. This home's declaration holds."
            )


def _is_default(view: View, name: str) -> bool:
    return view.file_config.bots.get(name) is DEFAULT_BOT and view.bot(name).declared is None


def _spec(config: Config, routine: Routine) -> RoutineConfig:
    own = config.routines.get(routine.id)
    if own and own.workflow and as_table(own) == routine.declared:
        return own
    with errors_located_in("", f"routines.{routine.id}"):
        return validate(RoutineConfig, routine.declared, folder=config.folder)


def _plan_routine(view: View, config: Config, bundle: Bundle, plan: Plan, routine: Routine) -> None:
    name, spec = routine.id, _spec(config, routine)
    owner = routine.owner or (bundle.proactive_bot if spec.uses_model else None)
    if owner not in config.bots or (routine.owner is None and owner == config.proactive_bot):
        owner = None
    checks.check_routine(config, name, spec)
    checks.check_routine(config, name, spec.model_copy(update={"bot": owner}))
    was, model = bundle.models.get(name), config.model_for(owner or config.proactive_bot, spec)
    if was and not model:
        raise ConfigError(
            f"models.{was}",
            f"{name} runs on it, and this home has no model for it. Declare it, and name it in the bot.",
        )
    if was and was != model:
        plan.notes.append(f"{name} ran on the model {was}, and runs on {model} here.")
    here = name
    if name in view.specs and declaration(view, name) == routine.declared:
        plan.were_here.append(name)
    elif name in view.specs and spec.briefing:
        taken = {*view.tables.routines, *bundle.documents.routines}
        here = next(free for number in count(2) if (free := f"{name[:58]}-{number}") not in taken)
        plan.notes.append(f"This home has another {name}, so the one that arrived is named {here}.")
    elif name in view.specs:
        raise ConfigError(
            f"routines.{name}",
            "both homes declare it, differently. Make the two alike, or rename or delete this one.",
        )
    elif spec.command or spec.call or spec.checklist or spec.gate_call:
        plan.notes.append(
            f"{name} uses a program or a file. Those are not copied: see that this home has them."
        )
    declared = None if here in config.routines else routine.declared
    plan.routines[name] = replace(
        routine, id=here, owner=owner, declared=declared, state="handed-over", run=None
    )
