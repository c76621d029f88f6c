"""`watchbill peek`: what the watch would see in a calendar or a mailbox."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from watchbill.cli.options import AsJson, Home, UnusedHome
from watchbill.terminal import without_controls

if TYPE_CHECKING:
    from watchbill.sorting.sorter import Verdict
    from watchbill.values import Mail

app = typer.Typer(help="Show what the watch would see in a calendar or a mailbox.", no_args_is_help=True)

_PREVIEW_CHARACTERS = 160


@app.callback()
def before_either(context: typer.Context, home: UnusedHome = None) -> None:
    """Lets `--home` stand between `peek` and what to peek at."""
    context.obj = home or context.obj


@app.command()
def calendar(
    file: Annotated[Path, typer.Argument(help="An .ics file.")],
    zone: Annotated[str, typer.Option(help="The time zone, like Europe/Berlin.")] = "UTC",
    first: Annotated[str | None, typer.Option("--from", help="The first day. Default: today.")] = None,
    last: Annotated[
        str | None, typer.Option("--to", help="The day after the last. Default: the day after --from.")
    ] = None,
    as_json: AsJson = False,
    _: UnusedHome = None,
) -> None:
    """List the meetings of some days."""
    from watchbill.adapters.calendars.file import CalendarFile
    from watchbill.times.parsing import in_utc, parse_moment, parse_zone, zone_named

    with _as_input_error():
        place = zone_named(parse_zone(zone))
        start = parse_moment(first) if first else datetime.combine(datetime.now(place).date(), time())
        end = parse_moment(last) if last else start + timedelta(days=1)
        start, end = in_utc(start, place), in_utc(end, place)
        if end <= start:
            raise ValueError("--to is not after --from. It is exclusive: for one day, give the next day.")
        agenda = CalendarFile(file).read(start, end, place, ())

    def written(moment: date) -> str:
        return (moment.astimezone(place) if isinstance(moment, datetime) else moment).isoformat()

    rows = [
        {"title": it.title, "start": written(it.start), "end": written(it.end), "all_day": it.all_day}
        for it in agenda.meetings
    ]
    _show(rows, ("start", "end", "title"), as_json, agenda.unreadable, "No meetings on these days.")


@app.command()
def mail(
    path: Annotated[Path, typer.Argument(help="A Maildir, an mbox file or an .eml file.")],
    home: Home,
    as_json: AsJson = False,
) -> None:
    """List every message, read or not, with the built-in sorter's verdict and why."""
    from watchbill.adapters.mail.paths import read_everything

    with _as_input_error():
        batch = read_everything(path)
    sort = _sorter_of(home)
    rows = [
        {"id": it.id, "sender": it.sender, "subject": it.subject, "text": it.text} | _judged(it, sort(it))
        for it in batch.mails
    ]
    _show(rows, ("sender", "subject", "text", "verdict", "why"), as_json, batch.unreadable, "No mail.")


def _sorter_of(home: Path) -> "Callable[[Mail], Verdict]":
    """With the home's addresses and what it has learned. A service saves both as it goes."""
    from watchbill.config.loading import FILE_NAME, load_config
    from watchbill.sorting.sorter import sort_by_rules

    if not (home / FILE_NAME).is_file():
        return partial(sort_by_rules, me=(), dismissed=())
    from watchbill.engine.queries.sorting import verdict_on
    from watchbill.engine.tables import Tables
    from watchbill.engine.view import View
    from watchbill.store.local import LocalStore

    with closing(LocalStore(home, write=False)) as store:
        view = View(load_config(home / FILE_NAME), Tables(store.load()))
    view.now = datetime.now(UTC)
    return partial(verdict_on, view)


def _judged(mail: "Mail", verdict: "Verdict") -> dict[str, str]:
    from watchbill.sorting.sorter import request_in

    name = "needs_reply" if verdict.needs_reply else "important" if verdict.important else "skip"
    return {
        "verdict": name,
        "why": verdict.reason,
        "request": request_in(mail) if verdict.needs_reply else "",
    }


@contextmanager
def _as_input_error() -> Iterator[None]:
    from watchbill.errors import InputError
    from watchbill.values import Failure

    try:
        yield
    except Failure as failure:
        raise InputError(f"{failure.cause} {failure.remedy}") from None
    except ValueError as error:
        raise InputError(str(error)) from None


def _show(
    rows: Sequence[dict[str, object]] | Sequence[dict[str, str]],
    columns: Sequence[str],
    as_json: bool,
    skipped: Iterable[str],
    if_empty: str,
) -> None:
    for problem in skipped:
        typer.echo(f"Skipped {_one_line(problem)}.", err=True)
    if as_json or not rows:
        typer.echo(json.dumps(rows, indent=2) if as_json else if_empty)
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name.capitalize(), overflow="fold") for name in columns), box=None)
    for row in rows:
        table.add_row(*(Text(_preview(str(row[name]))) for name in columns))
    Console().print(table)


def _one_line(text: str) -> str:
    return without_controls(" ".join(text.split()))


def _preview(text: str) -> str:
    line = _one_line(text)
    return line if len(line) <= _PREVIEW_CHARACTERS else f"{line[:_PREVIEW_CHARACTERS]}…"
