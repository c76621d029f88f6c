"""Turns commands and signals into events of the `run` chart."""

import shlex

from watchbill.config.fields import parse_id
from watchbill.engine.bots import lately_told, must_exist
from watchbill.engine.context import BRIEF_READER, Context, digest
from watchbill.engine.incidents.chiefs import has_confinable_model, room_thread
from watchbill.engine.inputs import Activity, DraftReply, Resolve, Say, Stop, Stopping
from watchbill.engine.machine import Concern
from watchbill.engine.records import mail_record
from watchbill.engine.requests import nothing_waits, wrong_decision
from watchbill.engine.runs.actions import RunMachine
from watchbill.engine.runs.starting import launch, own_run
from watchbill.engine.signals import (
    Mended,
    PersonActive,
    ResolveStep,
    RoomFreed,
    RunEnded,
    Slept,
    Started,
    Trouble,
)
from watchbill.engine.state import Run
from watchbill.engine.tools.reading import already_drafted
from watchbill.engine.watch.mail import shown_mail, usable_model
from watchbill.errors import InputError, Refused
from watchbill.values import Json

concern = Concern({Run.table: RunMachine})


def _check_length(context: Context, text: str) -> None:
    if len(text) > context.limits.max_text:
        raise InputError(f"The text is over {context.limits.max_text:,} characters. Shorten it.")


def _chat_thread(command: Say) -> str:
    if command.room is None:
        return f"chat-{command.bot}" + (f".{command.guest}" if command.guest else "")
    if command.guest:
        raise Refused("Rooms are for the owner and admins. Leave the room out.")
    try:
        return room_thread(parse_id(command.room))
    except ValueError as error:
        raise InputError(str(error)) from None


@concern.on(Say)
def _say(context: Context, command: Say) -> Json:
    must_exist(command.bot, "bot", context.config.bots)
    _check_length(context, command.text)
    if not command.text.strip():
        raise InputError("The message is empty. Say something.")
    if context.config.model_for(command.bot) is None:
        raise InputError(f"{command.bot} has no model. Declare one under [models], and name it in the bot.")
    run = own_run(context, command.bot, "chat", _chat_thread(command))
    run.for_guest, run.may_schedule = command.guest is not None, command.guest is None
    if run.for_guest and run.grant == "act":
        run.grant = "review"
    run.outside_text = (
        not run.for_guest
        and has_confinable_model(context.config, command.bot)
        and any(told["confined"] for told in lately_told(context, command.bot, with_outside_text=True))
    )
    context.tables.save(context.bot(command.bot)).spoken_to = True
    if command.guest is None:
        context.signals.append(PersonActive())
    return {"run": launch(context, run, command.text), "thread": run.thread}


@concern.on(DraftReply)
def _draft_reply(context: Context, command: DraftReply) -> Json:
    kept, watch = shown_mail(context, command.item), context.watch_of(BRIEF_READER)
    mail = context.memory.mail.get(kept.id)
    model = watch and usable_model(context, watch, confined=True)
    if not (watch and model):
        raise Refused("Drafting needs a watch that is on, and a model whose tools the engine can confine.")
    if mail is None:
        raise Refused(f"That mail cannot be read from {kept.source} just now. Try again later.")
    if already_drafted(context, mail, asked=True) or any(
        run.kind == "draft" and kept.item in run.items for run in context.tables.runs.values()
    ):
        raise Refused("That mail thread has its one draft already. Look in your Drafts folder.")
    name, spec = context.new_id("r"), context.specs[watch.id]
    run = Run(
        id=name,
        kind="draft",
        created=context.now,
        thread=name,
        routine=watch.id,
        bot=context.owner_of(watch),
        model=model,
        read_and_draft=True,
        confined=True,
        reader=BRIEF_READER,
        items=[kept.item],
        max_cost=spec.max_cost,
        max_tokens=spec.max_tokens,
    )
    context.signals.append(PersonActive())
    return {"run": launch(context, run, mail_record(mail, None))}


@concern.on(RunEnded)
def _say_if_no_draft(context: Context, ended: RunEnded) -> None:
    run = ended.run
    if run.kind != "draft":
        return
    if run.wrote:
        context.signals.append(Mended("draft", digest(run.items)))
    elif ended.outcome != "stopped":
        cause = ended.failure.cause if ended.failure else "The model did not save one."
        fix = f"Ask again with `{shlex.join(['watchbill', 'draft', *run.items])}`."
        context.signals.append(
            Trouble("draft", digest(run.items), "No draft was written.", cause, fix, run.routine, "message")
        )


@concern.on(Stop)
def _stop(context: Context, command: Stop) -> Json:
    runs = [run for run in context.tables.runs.values() if command.target in (run.id, run.routine)]
    if not runs:
        raise Refused(
            f"{command.target[:80]!r} is not an unfinished run, and has none. See `watchbill runs`."
        )
    for run in runs:
        RunMachine(context, run).send("stop")
    return {"stopped": [run.id for run in runs]}


@concern.on(Resolve)
def _resolve(context: Context, command: Resolve) -> Json:
    _check_length(context, command.text)
    ref = command.ref.strip()
    kind, _, rest = ref.partition(":")
    if kind == "wf" and rest.count(":") == 2:
        answer: Json = context.dispatch(ResolveStep(command))
        return answer
    if kind != "run" or rest.count(":") != 1:
        raise InputError(
            f"{ref[:80]!r} is not a ref. One looks like run:r12:1; `watchbill status` lists them."
        )
    run = context.tables.runs.get(rest.partition(":")[0])
    if run is None or run.ref != ref:
        raise nothing_waits(ref)
    machine = RunMachine(context, run)
    if machine.reached(run.resume_at):
        raise Refused(f"{ref} has expired, and counts as denied.")
    machine.resolution = command
    if not machine.send(command.decision):
        raise wrong_decision(ref, command.decision)
    context.signals.append(PersonActive())
    return {"ref": ref, "decision": command.decision, "run": run.id}


@concern.on(Activity)
def _activity(context: Context, activity: Activity) -> None:
    owner = activity.effect.owner
    if context.pending.get(owner) is activity.effect and owner[0] == Run.table:
        RunMachine(context, context.tables.runs[owner[1]]).send("activity")


@concern.on(RoomFreed)
def _offer_room(context: Context, _: RoomFreed) -> None:
    waiting = context.memory.waiting_for_room
    while waiting and len(context.memory.executing) < context.limits.max_running:
        del waiting[first := next(iter(waiting))]
        if run := context.tables.runs.get(first):
            RunMachine(context, run).send("go")


@concern.on(Slept)
def _slept(context: Context, signal: Slept) -> None:
    for run in context.tables.runs.values():
        machine = RunMachine(context, run)
        machine.slept = signal.span
        machine.send("slept")


@concern.on(Stopping)
def _stopping(context: Context, _: Stopping) -> None:
    for run in context.tables.runs.values():
        RunMachine(context, run).send("stopping")


@concern.on(Started)
def _pick_up(context: Context, _: Started) -> None:
    machines = [RunMachine(context, run) for run in context.tables.runs.values()]
    for machine in machines:
        run = machine.document
        if run.active_at and run.id not in context.memory.working[run.bot]:
            machine.slept = context.now - run.active_at
            machine.send("was_down")
            machine.send("restarted")
    if context.attending:
        for machine in machines:
            machine.send("go")
