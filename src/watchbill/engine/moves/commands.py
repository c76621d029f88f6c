"""The commands of a move. Each is safe to repeat."""

from watchbill.engine import inputs
from watchbill.engine.moves import arrival, bundles, events
from watchbill.engine.moves.machine import FROZEN_TOO, runs_of_arrivals
from watchbill.engine.outputs import Reply
from watchbill.engine.state import Move, Run
from watchbill.engine.view import View, digest
from watchbill.errors import ConfigError, InputError, NotFound, Refused
from watchbill.values import Json


def _leaving(view: View) -> Move | None:
    return view.tables.moves.get(view.tables.home.frozen)


def preview(view: View) -> Json:
    """The bundle as it would be now, to ask a destination whether it fits."""
    if (move := _leaving(view)) and move.state == "exported":
        return bundles.pack(view, with_assistant=move.with_assistant).encoded()
    travels = bundles.assistant_used(view) or bundles.assistant_has_routine(view)
    return bundles.pack(view, with_assistant=travels).encoded()


def arrival_of(view: View, name: str | None) -> Move:
    known = [move for move in view.tables.moves.values() if move.arrived]
    if name is None and not known:
        raise NotFound("No move has arrived in this home. Run this in the destination.")
    move = view.tables.moves.get(name) if name else max(known, key=lambda move: move.began, default=None)
    return move or Move(id=name or "", began=view.now)


def _waits_for(runs: list[Run]) -> str:
    named = ", ".join(f"{run.routine or run.kind} {run.id} ({run.state})" for run in runs[:10])
    return (
        f"waits for {named or 'a note at the ingest gate'}. Answer what `watchbill status` lists, "
        "let the service or `watchbill tick` finish it, or stop it"
    )


def identify(view: View, _: inputs.Identify) -> Reply:
    yield from ()
    return {"home": view.tables.home.identity}


def freeze(view: View, _: inputs.Freeze) -> Reply:
    if not (move := _leaving(view)):
        preview(view)  # Refuses what cannot travel.
        move = Move(id=f"m{digest(view.tables.home.identity, view.new_id(''), view.stamp)}", began=view.now)
        yield events.Freeze(move)
    return {"move": move.id, "state": move.state}


def export(view: View, command: inputs.Export) -> Reply:
    if not (move := _leaving(view)):
        raise Refused("This home is not frozen. Freeze it first.")
    if (yield events.Export(move.id, command.to)):
        return bundles.pack(view, with_assistant=move.with_assistant, to=move.to).encoded()
    if move.state == "draining":
        runs = [*view.tables.runs.values(), *(each.run for each in view.tables.failed_instances.values())]
        raise Refused(
            f"The home is frozen, and the move {_waits_for(runs)}. Then repeat the move, or undo it."
        )
    raise Refused(
        f"This home was already moved to {'another home' if move.to else 'a file'}. "
        "Repeat that move, or undo it first."
    )


def import_move(view: View, command: inputs.Import) -> Reply:
    arriving = bundles.unpack(command.bundle)
    move = view.tables.moves.get(arriving.move)
    repeated = move is not None and move.state == "arrived"
    if move is None:
        if not (arriving.move or command.only_check):
            raise InputError("This is the preview of a move. Freeze the source, and export it.")
        try:
            plan, misfit = arrival.plan_arrival(view, arriving), None
        except ConfigError as error:
            plan, misfit = arrival.Plan(), error
        move = Move(id=arriving.move or "preview", began=view.now)
        yield events.ImportMove(move, arriving, plan, misfit, command.only_check)
    elif move.state == "given-back":
        raise Refused("This move was given back. Finish the undo in its source, then move afresh.")
    elif not repeated:
        raise InputError("This home is the source of that move. Import it in the other home.")
    return {
        "move": arriving.move,
        "home": view.tables.home.identity,
        "repeated": repeated,
        "bots": move.bots,
        "routines": list(move.routines.values()),
        "notes": move.notes,
    }


def give_back(view: View, command: inputs.GiveBack) -> Reply:
    move = arrival_of(view, command.move)
    if move.receipt is None and not (yield events.GiveBack(move)):
        waits = f"Giving the move back {_waits_for(runs_of_arrivals(view, move))}. Then repeat the undo."
        raise Refused(FROZEN_TOO if view.tables.home.frozen else waits)
    return move.receipt


def undo(view: View, command: inputs.Undo) -> Reply:
    receipt = bundles.unpack(command.receipt) if command.receipt is not None else None
    if not (move := _leaving(view)):
        return {"move": None, "notes": []}
    if not (yield events.Undo(move.id, receipt, command.force)):
        cause = "That is not the home that this move arrived in" if receipt else "The move was exported"
        raise Refused(
            f"{cause}, so another home may be running these routines. Name the destination or its receipt. "
            "If no other home runs them or will, pass --force."
        )
    return {"move": move.id, "notes": move.notes}
