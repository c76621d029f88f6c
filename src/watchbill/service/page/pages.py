"""The handlers of the page's addresses and buttons. Only a button changes anything."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from fastapi import Request
from fastapi.responses import RedirectResponse, Response

from watchbill.charts import CHARTS
from watchbill.errors import NotFound
from watchbill.service.page.drawing import Drawing, draw
from watchbill.service.page.rendering import path
from watchbill.service.page.visits import Visit
from watchbill.values import Json

MAX_THREAD_LINES = 200

Handler = Callable[[Visit], Awaitable[Response]]


def go_to(address: str, done: str = "") -> Response:
    return RedirectResponse(f"{address}?done={done}" if done else address, 303)


async def not_found(_: Request) -> Response:
    raise NotFound("There is no page at that address.")


async def _brief(visit: Visit) -> Response:
    if not visit.may("brief"):
        return go_to("/routines")
    brief, cards = await visit.ask("brief"), []
    if brief["thread"] and brief["your_day"]:
        with suppress(NotFound):
            cards = await visit.ask("thread", brief["thread"])
    sent = {card["item"]: card["text"] for card in cards if card.get("card") == "prep"}
    preps = {row["item"]: _prep(sent[row["item"]], row) for row in brief["your_day"] if row["item"] in sent}
    return await visit.show("brief", brief=brief, preps=preps)


def _prep(message: str, meeting: Json) -> str:
    """Less the title, place and link, which the meeting's row shows already."""
    lines = message.splitlines()[1:]
    return "\n".join(line for line in lines if not line or line not in (meeting["location"], meeting["join"]))


async def _mail(visit: Visit) -> Response:
    for mail in (await visit.ask("brief"))["important"]:
        if mail["item"] == visit.field("item"):
            return await visit.show("mail", mail=mail)
    raise NotFound("That mail is no longer in the brief.")


async def _approvals(visit: Visit) -> Response:
    return await visit.show("approvals", approvals=await visit.ask("approvals"))


async def _approval(visit: Visit) -> Response:
    approval = await visit.ask("approval", visit.field("ref"))
    runs = (await visit.ask("status"))["runs"]
    asking = (run for run in runs if run.get("ref") == approval["ref"] and run["kind"] != "workflow")
    thread = next((run["thread"] for run in asking), None)
    return await visit.show("approval", approval=approval, thread=thread)


async def _routines(visit: Visit) -> Response:
    return await visit.show("routines", routines=await visit.ask("routines"))


async def _routine(visit: Visit) -> Response:
    name = visit.field("routine")
    routine = await visit.ask("routine", name)
    runs = await visit.ask("runs", name) if visit.may("runs") else None
    live = [run for run in runs or () if "outcome" not in run]
    return await visit.show(
        "routine",
        routine=routine,
        why=(await visit.ask("why", name))["lines"] if visit.may("why") else [],
        runs=runs,
        drawing=draw(CHARTS["routine"], routine["state"]),
        live=live,
        drawn=[(run, draw(CHARTS["run"], run["state"])) for run in live if run["kind"] != "workflow"],
        flows=_flows(visit, name, live),
    )


def _flows(visit: Visit, name: str, live: list[Json]) -> list[tuple[list[str], Drawing]]:
    """The routine's workflow, once for each state that has instances."""
    spec = visit.operations.driver.engine.view.specs.get(name)
    if not (spec and spec.workflow):
        return []
    by_state: dict[str, list[str]] = {}
    for run in reversed(live):
        # A reload can have come since the runs were listed.
        if "chart_state" in run and spec.workflow.can_stand_in(run["chart_state"]):
            by_state.setdefault(run["chart_state"], []).append(run["run"])
    chart = spec.workflow.chart
    return [(names, draw(chart, state)) for state, names in by_state.items()] or [([], draw(chart, None))]


async def _thread(visit: Visit) -> Response:
    name = visit.field("thread")
    lines = await visit.ask("thread", name)
    # The brief's thread holds ids only, and a notification about the brief links to it.
    if lines[-1]["role"] == "card" and name == (await visit.ask("brief"))["thread"]:
        return go_to("/")
    return await visit.show(
        "thread",
        thread=name,
        lines=lines[-MAX_THREAD_LINES:],
        left_out=max(0, len(lines) - MAX_THREAD_LINES),
    )


async def _problems(visit: Visit) -> Response:
    return await visit.show("problems", incidents=await visit.ask("incidents"))


def _deciding(decision: str) -> Handler:
    async def decide(visit: Visit) -> Response:
        # Browsers send a text area's line ends as CRLF.
        text = [] if decision == "approve" else [visit.field("text").replace("\r\n", "\n").strip()]
        await visit.ask(decision, visit.field("ref"), *text)
        return go_to("/approvals", decision)

    return decide


def _on_mail(operation: str) -> Handler:
    async def act(visit: Visit) -> Response:
        await visit.ask(operation, visit.field("item"))
        return go_to("/", operation)

    return act


def _on_routine(operation: str) -> Handler:
    async def act(visit: Visit) -> Response:
        answer = await visit.ask(operation, visit.field("routine"))
        done = "overlapped" if answer.get("overlapped") else operation
        return go_to(path("routines", visit.field("routine")), done)

    return act


async def _close(visit: Visit) -> Response:
    await visit.ask("close_problem", visit.field("problem"))
    return go_to("/problems", "close")


async def _presence(visit: Visit) -> Response:
    await visit.ask("visit", visit.field("zone") or None)
    return go_to("/")


PAGES: dict[str, Handler] = {
    "/": _brief,
    "/mail": _mail,
    "/approvals": _approvals,
    "/approvals/{ref:path}": _approval,
    "/routines": _routines,
    "/routines/{routine}": _routine,
    "/threads/{thread}": _thread,
    "/problems": _problems,
}
BUTTONS: dict[str, Handler] = {
    "/presence": _presence,
    "/problems/{problem}/close": _close,
    **{f"/mail/{name}": _on_mail(name) for name in ("dismiss", "draft")},
    **{f"/approvals/{{ref:path}}/{name}": _deciding(name) for name in ("approve", "deny", "answer")},
    **{f"/routines/{{routine}}/{name}": _on_routine(name) for name in ("run", "pause", "resume", "stop")},
}
