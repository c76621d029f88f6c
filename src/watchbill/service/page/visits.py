"""One request of a signed-in person, who may do what their token may do in the API."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse, RedirectResponse, Response

from watchbill.engine import reports
from watchbill.errors import WatchbillError
from watchbill.service.operations import Operations
from watchbill.service.page.rendering import render
from watchbill.service.page.sessions import Session
from watchbill.service.routes import ROUTES
from watchbill.values import Json

PAGE = 20
# An address only picks one of these, so a link cannot put words on the page.
NOTICES = {
    "approve": "Approved.",
    "deny": "Denied.",
    "answer": "Answered.",
    "dismiss": "Dismissed.",
    "close": "Closed. It opens anew if it happens again.",
    "done": "Done. A new mail brings it back.",
    "snooze": "Snoozed.",
    "undo": "It is back on the brief.",
    "draft": "You asked for a draft. Its row shows what becomes of it.",
    "run": "Started.",
    "overlapped": "Its last run is unfinished, so none was started now.",
    "pause": "Paused.",
    "resume": "Resumed.",
    "stop": "Stopped.",
    "retry": "Retried.",
    "goto": "Moved.",
    "replay": "Replayed.",
    "unhandled": "Replayed, and not all could be handled. See the reasons.",
    "drop": "Dropped.",
}


class Forbidden(WatchbillError):
    """The request may not be made by this person, or from that site."""


class Paged(NamedTuple):
    rows: list[Json]
    earlier: str
    later: str
    """Each is the query of that page, if there is one."""


@dataclass(frozen=True, slots=True)
class Visit:
    operations: Operations
    session: Session
    fields: Mapping[str, str]
    """The query of a GET or the form of a POST, and the parts of the path."""

    def may(self, operation: str) -> bool:
        return self.session.caller.may(ROUTES[operation].role)

    def field(self, name: str) -> str:
        return self.fields.get(name, "")

    async def ask(self, operation: str, *arguments: Any, **named: Any) -> Any:
        caller = self.session.caller
        if not self.may(operation):
            raise Forbidden(f"That needs the role {ROUTES[operation].role}, and yours is {caller.role}.")
        method = getattr(self.operations, operation)
        who = {"by": caller.name} if "by" in inspect.signature(method).parameters else {}
        return await method(*arguments, **named, **who)

    async def page_of(self, operation: str, **filters: str | None) -> Paged:
        """The page of a list that the address asks for."""
        given = self.field("page")
        number = max(int(given), 1) if given.isdecimal() and len(given) < 7 else 1
        rows = await self.ask(operation, **filters, offset=(number - 1) * PAGE, limit=PAGE + 1)
        kept = {name: value for name, value in filters.items() if value and name != "routine"}

        def query(page: int) -> str:
            return f"?{urlencode(kept | {'page': page})}"

        return Paged(
            rows[:PAGE], query(number - 1) if number > 1 else "", query(number + 1) if rows[PAGE:] else ""
        )

    async def show(self, template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
        home = await self.operations.driver.look(reports.overview) if self.may("status") else None
        notice = NOTICES.get(self.field("done"))
        values["can_undo"] = self.field("done") in ("dismiss", "done", "snooze")
        return render(template, status_code, visit=self, home=home, notice=notice, **values)


Handler = Callable[[Visit], Awaitable[Response]]


def go_to(address: str, done: str = "") -> Response:
    return RedirectResponse(f"{address}?done={done}" if done else address, 303)
