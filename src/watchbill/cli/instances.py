"""Commands about the instances of workflows. `stop` is with the other commands that act."""

from typing import Annotated

import typer

from watchbill.cli.access import call
from watchbill.cli.control import report
from watchbill.cli.options import AsJson, Home, Limit, page_for, print_json

app = typer.Typer()

Key = Annotated[str, typer.Argument(help="The instance's key, or its id.")]


@app.command()
def instances(
    home: Home,
    routine: Annotated[str | None, typer.Argument(help="Only this routine's.")] = None,
    key: Annotated[
        str | None, typer.Option(help="Only the one with this key or id, with all its data.")
    ] = None,
    search: Annotated[
        str | None, typer.Option(help="A part of a key, a state or a value in the data.")
    ] = None,
    condition: Annotated[str | None, typer.Option(help="live, stranded or failed.")] = None,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """List live and failed instances, and what each waits for."""
    from watchbill.cli.printing import print_instances

    shown, asked = page_for(limit, as_json)
    listed = call(
        home, "instances", routine=routine, key=key, search=search, condition=condition, limit=asked
    )
    print_json(listed) if as_json else print_instances(listed, shown, whole=key is not None)


@app.command()
def retry(routine: str, key: Key, home: Home, as_json: AsJson = False) -> None:
    """Have a failed instance go on from its state. The steps of that state start again."""
    report(call(home, "retry", routine=routine, key=key, wait=True), as_json, "Retried.")


@app.command()
def goto(routine: str, key: Key, state: str, home: Home, as_json: AsJson = False) -> None:
    """Move a live, stranded or failed instance to a state. It keeps its data."""
    report(call(home, "goto", routine=routine, key=key, state=state, wait=True), as_json, "Moved.")
