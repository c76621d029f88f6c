"""Turns commands and signals into events of the `move` chart. Each command is safe to repeat."""

from watchbill.engine import inputs
from watchbill.engine.context import Context, digest
from watchbill.engine.machine import Concern
from watchbill.engine.moves import cargo
from watchbill.engine.moves.machine import MoveMachine
from watchbill.engine.signals import Configured, RunEnded
from watchbill.engine.state import Move, Run
from watchbill.errors import InputError, NotFound, Refused
from watchbill.values import Json

FROZEN = "This home is frozen for a move, and starts nothing. Use the other home, or `watchbill move --undo`."
_REFUSED_WHILE_FROZEN = (
    *(inputs.Say, inputs.Emit, inputs.RunNow, inputs.DraftReply, inputs.Dismiss, inputs.Prune),
    *(inputs.Declare, inputs.Delete, inputs.Assign, inputs.Pause, inputs.Resume),
)


def refuse_if_frozen(context: Context, command: object) -> None:
    if context.tables.home.frozen and isinstance(command, _REFUSED_WHILE_FROZEN):
        raise Refused(FROZEN)


def _leaving(context: Context) -> MoveMachine | None:
    move = context.tables.moves.get(context.tables.home.frozen)
    return MoveMachine(context, move) if move else None


def _look(context: Context, _: object = None) -> None:
    if context.tables.home.frozen and (machine := _leaving(context)):
        machine.send(None)


concern = Concern(settle=_look)
concern.handlers += [(Configured, _look), (RunEnded, _look)]


def preview(context: Context) -> Json:
    """The cargo as it would be now, to ask a destination whether it fits."""
    if (machine := _leaving(context)) and machine.document.state == "exported":
        return cargo.pack(context, with_assistant=machine.document.with_assistant).encoded()
    travels = cargo.assistant_used(context) or cargo.assistant_has_routine(context)
    return cargo.pack(context, with_assistant=travels).encoded()


def _waits_for(runs: list[Run]) -> str:
    named = ", ".join(f"{run.id} ({run.state})" for run in runs[:10]) or "a note at the ingest gate"
    return (
        f"waits for {named}. Answer what is parked, let the service or `watchbill tick` finish it, or stop it"
    )


@concern.on(inputs.Identify)
def _identify(context: Context, _: inputs.Identify) -> Json:
    return {"home": context.tables.home.identity}


@concern.on(inputs.Freeze)
def _freeze(context: Context, _: inputs.Freeze) -> Json:
    if not (machine := _leaving(context)):
        preview(context)  # Refuses what cannot travel.
        name = f"m{digest(context.tables.home.identity, context.new_id(''), context.stamp)}"
        machine = MoveMachine(context, Move(id=name, began=context.now))
        machine.send("freeze")
    return {"move": machine.document.id, "state": machine.document.state}


@concern.on(inputs.Export)
def _export(context: Context, command: inputs.Export) -> Json:
    if not (machine := _leaving(context)):
        raise Refused("This home is not frozen. Freeze it first.")
    move, machine.destination = machine.document, command.to
    if machine.send("export"):
        return cargo.pack(context, with_assistant=move.with_assistant, to=move.to).encoded()
    if move.state == "draining":
        raise Refused(
            f"The home is frozen, and the move {_waits_for(list(context.tables.runs.values()))}. "
            "Then repeat the move, or undo it."
        )
    raise Refused(
        f"This home was already moved to {'another home' if move.to else 'a file'}. "
        "Repeat that move, or undo it first."
    )


@concern.on(inputs.Import)
def _import(context: Context, command: inputs.Import) -> Json:
    arriving = cargo.unpack(command.cargo)
    move = context.tables.moves.get(arriving.move)
    repeated = move is not None and move.state == "arrived"
    if move is None:
        if not (arriving.move or command.only_check):
            raise InputError("This is the preview of a move. Freeze the source, and export it.")
        move = Move(id=arriving.move or "preview", began=context.now)
        machine = MoveMachine(context, move)
        machine.cargo, machine.check_only = arriving, command.only_check
        machine.send("import")
        if machine.refusal:
            raise machine.refusal
    elif move.state == "given-back":
        raise Refused("This move was given back. Finish the undo in its source, then move afresh.")
    elif not repeated:
        raise InputError("This home is the source of that move. Import it in the other home.")
    return {
        "move": arriving.move,
        "home": context.tables.home.identity,
        "repeated": repeated,
        "bots": move.bots,
        "routines": list(move.routines.values()),
        "notes": move.notes,
    }


def arrival_of(context: Context, name: str | None) -> MoveMachine:
    known = [move for move in context.tables.moves.values() if move.arrived]
    if name is None and not known:
        raise NotFound("No move has arrived in this home. Run this in the destination.")
    move = context.tables.moves.get(name) if name else max(known, key=lambda move: move.began, default=None)
    return MoveMachine(context, move or Move(id=name or "", began=context.now))


@concern.on(inputs.GiveBack)
def _give_back(context: Context, command: inputs.GiveBack) -> Json:
    machine = arrival_of(context, command.move)
    move = machine.document
    if move.receipt is None and not machine.send("give_back"):
        if machine.home_frozen():
            raise Refused("The destination is frozen for a move of its own. Undo that one first.")
        raise Refused(f"Giving the move back {_waits_for(machine.runs_of_arrivals())}. Then repeat the undo.")
    assert move.receipt
    return move.receipt


@concern.on(inputs.Undo)
def _undo(context: Context, command: inputs.Undo) -> Json:
    receipt = cargo.unpack(command.receipt) if command.receipt is not None else None
    if not (machine := _leaving(context)):
        return {"move": None, "notes": []}
    machine.receipt, machine.force = receipt, command.force
    if not machine.send("undo"):
        cause = "That is not the home that this move arrived in" if receipt else "The move was exported"
        raise Refused(
            f"{cause}, so another home may be running these routines. Name the destination or its receipt. "
            "If no other home runs them or will, pass --force."
        )
    return {"move": machine.document.id, "notes": machine.document.notes}
