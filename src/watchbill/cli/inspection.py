"""Commands that look at a home and change nothing."""

from typing import Annotated

import typer

from watchbill.cli.access import call, service_url
from watchbill.cli.options import AsJson, Home, hosted_name, print_json, say

app = typer.Typer()


@app.command()
def status(home: Home, as_json: AsJson = False) -> None:
    """Show each routine, what waits for you, and any problems."""
    from watchbill.cli.printing import print_status

    (print_json if as_json else print_status)(call(home, "status"))
    if not (as_json or hosted_name(home) or service_url(home)):
        say("No service is running here, so this is what was last stored. `watchbill serve` starts one.")


@app.command()
def problems(home: Home, as_json: AsJson = False) -> None:
    """List what is wrong, since when, why, and what to do."""
    from watchbill.cli.printing import print_problems

    status = call(home, "status")
    if as_json:
        print_json(status["problems"])
    elif status["problems"]:
        print_problems(status)
    else:
        say("Nothing is wrong just now.")


@app.command()
def brief(
    home: Home,
    day: Annotated[str | None, typer.Option(help="tomorrow, a weekday, or a date like 2027-03-01.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show today's brief, or another day's meetings."""
    from watchbill.cli.printing import print_brief, print_day, print_problems

    today = call(home, "brief", day=day)
    if today["day"] != today["today"]:
        (print_json if as_json else print_day)(today)
        return
    (print_json if as_json else print_brief)(today)
    # A brief that is off prints no rows.
    if not (as_json or today["on"]):
        print_problems(call(home, "status"))


@app.command()
def runs(
    home: Home,
    routine: Annotated[str | None, typer.Argument(help="Only this routine's.")] = None,
    limit: int = 20,
    as_json: AsJson = False,
) -> None:
    """List runs, newest first, with what became of their messages."""
    from watchbill.cli.printing import print_runs

    listed = call(home, "runs", routine=routine, limit=limit)
    print_json(listed) if as_json else print_runs(listed, call(home, "status"))


@app.command()
def why(
    home: Home,
    routine: Annotated[str, typer.Argument(help="The routine's id.")],
    at: Annotated[
        str | None,
        typer.Option(help='A time or a day in the routine\'s zone, like "09:00", "yesterday" or "2h ago".'),
    ] = None,
    key: Annotated[
        str | None, typer.Option(help="Only the instance with this key or id, and its events.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say why a routine ran, skipped or waits."""
    from watchbill.cli.printing import print_why

    (print_json if as_json else print_why)(call(home, "why", routine=routine, at=at, key=key))


@app.command()
def incidents(home: Home, limit: int = 20, as_json: AsJson = False) -> None:
    """List failed runs, who heard of each, and what was done."""
    from watchbill.cli.printing import print_incidents

    listed = call(home, "incidents", limit=limit)
    print_json(listed) if as_json else print_incidents(listed, call(home, "status"))
