"""Commands that carry a home elsewhere, save it and bring it back."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from watchbill.cli.access import call, service_url
from watchbill.cli.options import AsJson, Home, print_json, say
from watchbill.errors import InputError, Refused, WatchbillError

if TYPE_CHECKING:
    from watchbill.values import Json

app = typer.Typer()

Report = tuple["Json", list[str]]


@app.command()
def move(
    home: Home,
    destination: Annotated[Path | None, typer.Argument(metavar="[DEST_HOME]")] = None,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Freeze this home, and write its move.")
    ] = None,
    to: Annotated[
        str, typer.Option(metavar="ID", help="With --export: the one home that may import it, and run it.")
    ] = "",
    identify: Annotated[bool, typer.Option("--id", help="Print this home's id, for --to.")] = False,
    arriving: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Take a move into this home.")
    ] = None,
    give_back: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Give up the latest move that arrived, and write a receipt."),
    ] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take the move back, from DEST_HOME or by --receipt.")
    ] = False,
    receipt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --undo: what --give-back wrote.")
    ] = None,
    force: Annotated[
        bool, typer.Option("--force", help="With --undo: no other home runs these routines, or will.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Move this home's bots and routines to another home.

    Each step is safe to repeat. Whatever cut one short, run it again.
    """
    ways = (undo or destination, export, arriving, give_back, identify)
    stray = ((receipt or force) and not undo) or (receipt and destination) or (to and not export)
    if sum(map(bool, ways)) != 1 or stray:
        raise InputError(
            "Give one of: DEST_HOME, --id, --export FILE [--to ID], --import FILE, --give-back FILE, "
            "--undo DEST_HOME, --undo --receipt FILE, --undo --force."
        )
    if destination and (destination := destination.expanduser()).resolve() == home.resolve():
        raise InputError(f"{destination} is this home. Name the other one.")
    if undo:
        report = _undo(home, destination, receipt, force)
    elif destination:
        report = _move(home, destination)
    elif export:
        report = _export(home, export, to.strip().lower())
    elif identify:
        answer = call(home, "identify")
        report = answer, [answer["home"]]
    elif give_back:
        report = _give_back(home, give_back)
    else:
        from watchbill.store.archive import read_archive

        assert arriving
        report = _arrived(call(home, "import_move", archive=read_archive(arriving, "move")), home)
    _print(report, as_json)


def _print(report: Report, as_json: bool) -> None:
    print_json(report[0]) if as_json else say("\n".join(report[1]))


def _move(home: Path, destination: Path) -> Report:
    fits = call(destination, "check_move", archive=call(home, "preview_move"))
    call(home, "freeze", wait=True)
    archive = call(home, "export_move", to=fits["home"])
    try:
        return _arrived(call(destination, "import_move", archive=archive), destination)
    except WatchbillError as error:
        raise Refused(f"{error} The source is frozen: repeat the move, or undo it.") from None


def _arrived(answer: "Json", destination: Path) -> Report:
    lines = [
        f"{what.capitalize()}: {', '.join(answer[what])}." for what in ("bots", "routines") if answer[what]
    ]
    done = "had already arrived" if answer["repeated"] else "has arrived"
    return answer, [f"The move {done} in {destination}. Its source stays frozen.", *lines, *answer["notes"]]


def _export(home: Path, file: Path, to: str) -> Report:
    from watchbill.store.archive import check_writable, write_archive

    check_writable(file, "move")
    if to and not re.fullmatch(r"[0-9a-f]{16}", to):
        raise InputError(
            f"{to[:80]!r} is not a home's id. Get it with `watchbill move --id` in the other home."
        )
    frozen = call(home, "freeze", wait=True)
    write_archive(file, call(home, "export_move", to=to))
    next_step = f"In the other home, run `watchbill move --import {file.name}`."
    if not to:
        next_step += " Without --to, its routines arrive paused."
    return {"move": frozen["move"], "file": str(file)}, [f"This home is frozen. Wrote {file}. {next_step}"]


def _give_back(home: Path, file: Path) -> Report:
    from watchbill.store.archive import check_writable, write_archive

    check_writable(file, "receipt")
    write_archive(file, call(home, "give_back"))
    next_step = f"In the source, run `watchbill move --undo --receipt {file.name}`."
    return {"file": str(file)}, [f"The move is given back. Wrote {file}. {next_step}"]


def _undo(home: Path, destination: Path | None, file: Path | None, force: bool) -> Report:
    from watchbill.store.archive import read_archive

    receipt = read_archive(file, "receipt") if file else None
    if destination and (name := call(home, "status")["move"]):
        receipt = call(destination, "give_back", move=name)
    answer = call(home, "undo_move", receipt=receipt, force=force)
    done = "The move is undone, and this home runs again." if answer["move"] else "This home is not frozen."
    return answer, [done, *answer["notes"]]


@app.command()
def backup(file: Path, home: Home, as_json: AsJson = False) -> None:
    """Save this home in one file, without secrets."""
    from watchbill.store.archive import check_writable
    from watchbill.store.backups import back_up

    check_writable(file, "backup")
    left_out = back_up(home, file, datetime.now(UTC)).left_out
    lines = [
        f"Wrote {file}. Save the scripts, modules and other files that the config names yourself.",
        *(["After a restore without the config:", *left_out] if left_out else []),
    ]
    _print(({"file": str(file), "left_out": left_out}, lines), as_json)


@app.command()
def restore(
    file: Path,
    home: Home,
    resume: Annotated[
        bool, typer.Option("--resume", help="Leave its routines on: no other home runs them, or will.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Bring a backup back. The state that it replaces is set aside."""
    from watchbill.store import restoring

    if service_url(home):
        raise Refused(f"The service of {home} is up. Stop it, then restore.")
    answer = restoring.restore(home, file, datetime.now(UTC), resume=resume)
    lines = [f"Restored the backup of {answer['made'][:16].replace('T', ' ')} UTC."]
    if answer["set_aside"]:
        lines.append(f"The state that was there is in {answer['set_aside']}.")
    if answer["kept_config"]:
        lines.append(f"Your config stays. The backup's is in {answer['config']}.")
    else:
        lines += [f"Wrote {answer['config']}.", *answer["left_out"]]
    lines += (f"The backup's chart {name} is in {path}." for name, path in answer["charts_aside"].items())
    if answer["config_problem"]:
        lines.append(f"The home cannot start yet. {answer['config_problem']}")
    if answer["paused"]:
        how = "`watchbill resume ID`" if resume else "`watchbill resume ID`, or restore again with --resume"
        lines.append(f"These are paused, as another home may run them: {', '.join(answer['paused'])}.")
        lines.append(f"If none does, use {how}.")
    _print((answer, lines), as_json)
