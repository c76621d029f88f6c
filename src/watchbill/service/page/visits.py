"""One request of a signed-in person, who may do what their token may do in the API."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fastapi.responses import HTMLResponse

from watchbill.errors import WatchbillError
from watchbill.service.operations import Operations
from watchbill.service.page.rendering import render
from watchbill.service.page.sessions import Session
from watchbill.service.routes import ROUTES

# An address only picks one of these, so a link cannot put words on the page.
NOTICES = {
    "approve": "Approved.",
    "deny": "Denied.",
    "answer": "Answered.",
    "dismiss": "Dismissed.",
    "close": "Closed. It opens anew if it happens again.",
    "draft": "A reply is being drafted. It will be in your Drafts folder, unsent.",
    "run": "Started.",
    "overlapped": "Its last run is unfinished, so none was started now.",
    "pause": "Paused.",
    "resume": "Resumed.",
    "stop": "Stopped.",
}


class Forbidden(WatchbillError):
    """The request may not be made by this person, or from that site."""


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

    async def ask(self, operation: str, *arguments: Any) -> Any:
        caller = self.session.caller
        if not self.may(operation):
            raise Forbidden(f"That needs the role {ROUTES[operation].role}, and yours is {caller.role}.")
        method = getattr(self.operations, operation)
        who = {"by": caller.name} if "by" in inspect.signature(method).parameters else {}
        return await method(*arguments, **who)

    async def show(self, template: str, status_code: int = 200, /, **values: Any) -> HTMLResponse:
        home = await self.ask("status") if self.may("status") else None
        notice = NOTICES.get(self.field("done"))
        return render(template, status_code, visit=self, home=home, notice=notice, **values)
