"""The handlers of the page's addresses and buttons. Only a button changes anything."""

from contextlib import suppress
from datetime import date, timedelta

from fastapi import Request
from fastapi.responses import Response

from watchbill.charts import CHARTS
from watchbill.engine.queries.meetings import still_true
from watchbill.errors import NotFound
from watchbill.service.page import workflows
from watchbill.service.page.drawing import draw
from watchbill.service.page.mail_details import details
from watchbill.service.page.rendering import path
from watchbill.service.page.visits import Handler, Visit, go_to
from watchbill.times import wording
from watchbill.values import Json

MAX_THREAD_LINES, MAX_UNHANDLED = 200, 5
DAYS_LINKED = 7
"""Each day reads the calendars, so a program that follows every link must come to an end."""


async def not_found(_: Request) -> Response:
    raise NotFound("There is no page at that address.")


async def _brief(visit: Visit) -> Response:
    if not visit.may("brief"):
        return go_to("/routines")
    brief, cards = await visit.ask("brief", visit.field("day") or None), []
    if brief["day"] != brief["today"]:
        day, today = date.fromisoformat(brief["day"]), date.fromisoformat(brief["today"])
        has_next = (day - today).days < DAYS_LINKED
        return await visit.show("day", brief=brief, has_next=has_next, next_day=day + timedelta(days=1))
    if brief["thread"] and brief["your_day"]:
        with suppress(NotFound):
            cards = await visit.ask("thread", brief["thread"])
    sent = {card["item"]: card for card in cards if card.get("card") == "prep"}
    preps = {row["item"]: _prep(sent[row["item"]], row) for row in brief["your_day"] if row["item"] in sent}
    rows = (*brief["needs_you"], *brief["waiting"], *brief["important"])
    drafting = any(row.get("draft") == "drafting" for row in rows)
    return await visit.show("brief", brief=brief, preps=preps, changing=drafting)


def _prep(card: Json, meeting: Json) -> str:
    """The model's words alone: the meeting's row shows the title, and the place and link of now."""
    place = meeting["location"], meeting["join"]
    if "prep" in card:
        return still_true(card["prep"], card["text"], *place)
    # A card of format 1 has only the whole message.
    return "\n".join(line for line in card["text"].splitlines()[1:] if not line or line not in place)


async def _mail(visit: Visit) -> Response:
    brief = await visit.ask("brief")
    mails = (*brief["other_mail"], *brief["important"])
    for mail in mails:
        if mail["item"] == visit.field("item"):
            others = [each for each in mails if each["thread"] == mail["thread"] and each is not mail]
            shown = {"mail": mail, "others": others, "changing": mail["draft"] == "drafting"}
            return await visit.show("mail", **shown, **await details(visit, mail["item"]))
    raise NotFound("That mail is no longer in the brief.")


async def _approvals(visit: Visit) -> Response:
    return await visit.show("approvals", approvals=await visit.page_of("approvals"))


async def _approval(visit: Visit) -> Response:
    approval = await visit.ask("approval", visit.field("ref"))
    return await visit.show("approval", approval=approval, thread=approval["thread"])


async def _routines(visit: Visit) -> Response:
    return await visit.show("routines", routines=await visit.ask("routines"))


async def _routine(visit: Visit) -> Response:
    name = visit.field("routine")
    routine = await visit.ask("routine", name)
    spec, workflow = visit.operations.driver.engine.view.specs.get(name), workflows.workflow_of(visit)
    # Instances have a list of their own, and thousands of them would bury the history.
    with_instances = bool(workflow or routine["instances"])
    runs = await visit.ask("runs", name, ended=with_instances) if visit.may("runs") else None
    live = [run for run in runs or () if "outcome" not in run]
    instances = None
    if with_instances and visit.may("instances"):
        filters = {each: visit.field(each) or None for each in ("search", "condition")}
        instances = await visit.page_of("instances", routine=name, **filters)
    return await visit.show(
        "routine",
        routine=routine,
        why=(await visit.ask("why", name))["lines"] if visit.may("why") else [],
        runs=runs,
        instances=instances,
        unhandled=await visit.ask("events", name, "unhandled", limit=MAX_UNHANDLED)
        if visit.may("events")
        else [],
        needs=spec.on if spec and spec.on and workflow and (spec.key or workflow.reads_trigger) else None,
        drawing=draw(CHARTS["routine"], routine["state"]),
        live=live,
        drawn=[(run, draw(CHARTS["run"], run["state"])) for run in live],
        flows=workflows.flows(workflow, instances.rows if instances else []),
    )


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
        until = [visit.field("until")] if operation == "snooze" else []
        await visit.ask(operation, visit.field("item"), *until)
        return go_to("/", operation)

    return act


def _on_routine(operation: str) -> Handler:
    async def act(visit: Visit) -> Response:
        answer = await visit.ask(operation, visit.field("routine"))
        done = "overlapped" if answer.get("overlapped") else operation
        return go_to(path("routines", visit.field("routine")), done)

    return act


async def _stop(visit: Visit) -> Response:
    name = visit.field("routine")
    number = (await visit.ask("routine", name))["instances"]
    if number and visit.may("stop") and not visit.field("confirmed"):
        question = f"Stop all of {name}?"
        effect = f"That ends {wording.count(number, 'instance')}, live or failed, and deletes their data."
        return await workflows.confirm(visit, question, f"{effect} It cannot be undone.", "stop", "Stop all")
    return await _on_routine("stop")(visit)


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
    **workflows.PAGES,
}
BUTTONS: dict[str, Handler] = {
    "/presence": _presence,
    "/problems/{problem}/close": _close,
    **{f"/mail/{name}": _on_mail(name) for name in ("dismiss", "draft", "done", "snooze", "undo")},
    **{f"/approvals/{{ref:path}}/{name}": _deciding(name) for name in ("approve", "deny", "answer")},
    **{f"/routines/{{routine}}/{name}": _on_routine(name) for name in ("run", "pause", "resume")},
    "/routines/{routine}/stop": _stop,
    **workflows.BUTTONS,
}
