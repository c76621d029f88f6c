"""Commands that raise events, and deal with the stored ones."""

from collections import Counter
from typing import Annotated

import typer

from watchbill.cli.access import call
from watchbill.cli.control import MAX_NAMED
from watchbill.cli.options import AsJson, Home, Limit, page_for, print_json, say
from watchbill.service.arguments import decode
from watchbill.values import Json
from watchbill.workflows.wording import fate_in_words

app = typer.Typer()

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="As `watchbill events` lists them.")]
AllOf = Annotated[str | None, typer.Option("--routine", help="In place of ids: all of its unhandled events.")]


def _exit_if_unhandled(*answers: Json) -> None:
    if any(copy["fate"] == "unhandled" for answer in answers for copy in answer["copies"]):
        raise typer.Exit(1)


@app.command()
def emit(
    event: str,
    home: Home,
    data: Annotated[str | None, typer.Option(help="JSON for the runs and instances that get it.")] = None,
    key: Annotated[str | None, typer.Option(help="The one instance that it is for.")] = None,
    id: Annotated[str | None, typer.Option("--id", help="An event with an id counts once.")] = None,
    as_json: AsJson = False,
) -> None:
    """Raise an event, and say what became of it."""
    given = None if data is None else decode(data, "--data")
    answer = call(home, "emit", event=event, data=given, id=id, key=key)
    print_json(answer) if as_json else say(fate_in_words(answer["event"], answer))
    _exit_if_unhandled(answer)


@app.command()
def events(
    home: Home,
    routine: Annotated[str | None, typer.Argument(help="Only this routine's.")] = None,
    state: Annotated[str | None, typer.Option(help="unhandled, waiting or held.")] = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List the events that are unhandled or wait, and why."""
    from watchbill.cli.printing import print_events

    shown, asked = page_for(limit, as_json)
    listed = call(home, "events", routine=routine, state=state, limit=asked)
    print_json(listed) if as_json else print_events(listed, shown)


@app.command()
def replay(home: Home, ids: Ids = None, routine: AllOf = None, as_json: AsJson = False) -> None:
    """Try unhandled events again, in the order in which they came."""
    answer = call(home, "replay", ids=ids, routine=routine)
    replayed = answer["replayed"]
    if as_json:
        print_json(answer)
    elif 0 < len(replayed) <= MAX_NAMED:
        say("\n".join(fate_in_words(each["event"], each) for each in replayed))
    else:
        fates = Counter(copy["fate"] for each in replayed for copy in each["copies"])
        say(
            " ".join(
                [f"Replayed {len(replayed):,} events.", *(f"{n:,} {fate}." for fate, n in fates.items())]
            )
        )
    _exit_if_unhandled(*replayed)


@app.command()
def drop(home: Home, ids: Ids = None, routine: AllOf = None, as_json: AsJson = False) -> None:
    """Give up stored events. The history keeps their data."""
    answer = call(home, "drop", ids=ids, routine=routine)
    dropped = answer["dropped"]
    named = ", ".join(dropped) if 0 < len(dropped) <= MAX_NAMED else f"{len(dropped):,} events"
    print_json(answer) if as_json else say(f"Dropped {named}.")
