"""Checks the Host header and the body's size of every request, the page's and `/healthz` too."""

import re
from collections.abc import Callable, Container
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from watchbill.config.home import ServiceConfig
from watchbill.service.arguments import MAX_BYTES

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d*)?")
_BODY_LIMIT = "watchbill.body_limit"


def allow_body(request: Request, size: int) -> None:
    """For a route to call once it knows who asks, and before it reads the body."""
    request.scope[_BODY_LIMIT] = size


class RequestChecks:
    def __init__(
        self, app: ASGIApp, settings: Callable[[], ServiceConfig], signed_events: Callable[[], Container[str]]
    ) -> None:
        self._app, self._settings, self._signed_events = app, settings, signed_events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif self._is_for_us(scope) or self._needs_signature(scope):
            await self._app(scope, _limited(scope, receive), send)
        else:
            detail = "This service does not go by that Host. If it should, add it to service.allowed_hosts."
            await JSONResponse({"detail": detail}, 400)(scope, receive, send)

    def _is_for_us(self, scope: Scope) -> bool:
        """A site that points its own name at this address still sends that name as the Host."""
        settings = self._settings()
        reached_at = (scope.get("server") or [None])[0]
        ours = (*_LOOPBACK, reached_at, settings.host, urlsplit(settings.url or "").hostname)
        host = _HOST.fullmatch(Headers(scope=scope).get("host", "").lower())
        return host is not None and (host["address"] or host["name"]).removesuffix(".") in {
            name.lower().removesuffix(".") for name in (*ours, *settings.allowed_hosts) if name
        }

    def _needs_signature(self, scope: Scope) -> bool:
        """No site can forge one, so the sender may use a public name that opens nothing else."""
        path, _, event = scope["path"].rpartition("/")
        is_signed_route = (scope["method"], path) == (
            "POST",
            "/v1/webhooks",
        ) and event in self._signed_events()
        return is_signed_route and "authorization" not in Headers(scope=scope)


def _limited(scope: Scope, receive: Receive) -> Receive:
    declared, received = int(Headers(scope=scope).get("content-length", 0)), 0

    def must_fit(size: int) -> None:
        if size > (limit := scope.get(_BODY_LIMIT, MAX_BYTES)):
            raise HTTPException(413, f"The body is over {limit:,} bytes. Send less.")

    async def counted() -> Message:
        nonlocal received
        must_fit(declared)
        message = await receive()
        received += len(message.get("body", b""))
        must_fit(received)
        return message

    return counted
