"""`watchbill peek`: what the watch would see in a calendar or a mailbox."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Annotated

import typer

from watchbill.cli.options import AsJson, UnusedHome
from watchbill.terminal import without_controls

app = typer.Typer(help="Show what the watch would see in a calendar or a mailbox.", no_args_is_help=True)

_PREVIEW_CHARACTERS = 160


@app.callback()
def before_either(_: UnusedHome = None) -> None:
    """Lets `--home` stand between `peek` and what to peek at."""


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
    as_json: AsJson = False,
    _: UnusedHome = None,
) -> None:
    """List every message, read or not."""
    from watchbill.adapters.mail.paths import read_everything

    with _as_input_error():
        batch = read_everything(path)
    rows = [{"id": it.id, "sender": it.sender, "subject": it.subject, "text": it.text} for it in batch.mails]
    _show(rows, ("sender", "subject", "text"), as_json, batch.unreadable, "No mail.")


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
