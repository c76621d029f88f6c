"""The HTTP API: each route is one operation, behind a token, a role and a rate."""

import inspect
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from importlib.metadata import version
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from watchbill.config.home import ServiceConfig
from watchbill.config.webhooks import WebhookConfig
from watchbill.errors import InputError, NotFound, Overloaded, Refused, WatchbillError
from watchbill.service.arguments import check_arguments
from watchbill.service.endpoints import Endpoint, answer, documented_body, endpoint_for, in_plain_words
from watchbill.service.middleware import RequestChecks
from watchbill.service.operations import Operations
from watchbill.service.rates import Rates
from watchbill.service.routes import ROUTES, Role
from watchbill.service.stream import Stream, Streams
from watchbill.service.tokens import Tokens
from watchbill.service.webhooks import Signatures, as_sent
from watchbill.values import Json

OVERLOAD_WAIT = 60
_STATUS = ((NotFound, 404), (InputError, 400), (Refused, 409), (WatchbillError, 500))
_WHO: dict[Role, str] = {
    "owner": "the owner",
    "admin": "the owner and admins",
    "member": "the owner, admins and members",
    "webhook": "the owner, admins and the event's webhook tokens",
}
_BEARER = HTTPBearer(scheme_name="bearer", auto_error=False)


class Problem(BaseModel):
    detail: str


def build_app(
    operations: Operations, tokens: Tokens, *, clock: Callable[[], float] = time.monotonic
) -> FastAPI:
    """`app.state.streams.close()` ends the event streams, for a server that begins to stop."""

    def settings() -> ServiceConfig:
        return operations.driver.engine.view.config.service

    def webhooks() -> Mapping[str, WebhookConfig]:
        return operations.driver.engine.view.config.webhooks

    app = FastAPI(title="Watchbill", version=version("watchbill"), docs_url=None, redoc_url=None)
    app.add_middleware(RequestChecks, settings=settings, signed_events=webhooks)
    app.state.streams = streams = Streams(operations.driver)
    rates, signatures = Rates(clock), Signatures(operations.driver.clock)
    made_by_hand: dict[str, tuple[Endpoint, Json]] = {
        "webhook": (_webhook(operations), documented_body({})),
        "stream": (_stream(streams, tokens), {"responses": {"200": {"content": {Stream.media_type: {}}}}}),
    }
    for name, route in ROUTES.items():
        endpoint, extra = made_by_hand.get(name) or endpoint_for(getattr(operations, name), route)
        first, _, rest = " ".join((inspect.getdoc(endpoint) or "").split()).partition(". ")
        app.add_api_route(
            f"/v1{route.path}",
            endpoint,
            methods=[route.method],
            dependencies=[Depends(_admission(route.role, tokens, rates, settings, webhooks, signatures))],
            name=name,
            operation_id=name,
            summary=first.removesuffix("."),
            description=f"{rest} For {_WHO[route.role]}.".strip(),
            response_model=None,
            responses={"4XX": {"model": Problem, "description": "Refused, and nothing was changed"}},
            openapi_extra=extra,
            **({"response_class": Response} if name == "stream" else {}),  # type: ignore[arg-type]
        )

    @app.exception_handler(WatchbillError)
    async def refuse(_: Request, error: WatchbillError) -> Response:
        return answer({"detail": str(error)}, next(code for kind, code in _STATUS if isinstance(error, kind)))

    @app.exception_handler(Overloaded)
    async def put_off(_: Request, error: Overloaded) -> Response:
        # Not a 429, which the command line waits out: a paused routine may never make room.
        return answer({"detail": str(error)}, 503, {"Retry-After": str(OVERLOAD_WAIT)})

    @app.exception_handler(RequestValidationError)
    async def refuse_invalid(_: Request, error: RequestValidationError) -> Response:
        return answer({"detail": in_plain_words(error.errors())}, 400)

    @app.exception_handler(ClientDisconnect)
    async def let_go(*_: object) -> Response:
        return answer({"detail": "The body was cut short. Send it again."}, 400)

    return app


def _admission(
    role: Role,
    tokens: Tokens,
    rates: Rates,
    settings: Callable[[], ServiceConfig],
    webhooks: Callable[[], Mapping[str, WebhookConfig]],
    signatures: Signatures,
) -> Callable[..., Awaitable[None]]:
    def count(name: str | None) -> None:
        """Once it is known who asks, so that strangers use up nobody's allowance but their own."""
        limit = settings().requests_per_minute
        if wait := math.ceil(rates.take(name, limit)):
            detail = f"That is over {limit:,} requests a minute. Try again in {wait} s."
            raise HTTPException(429, detail, {"Retry-After": str(wait)})

    async def admit_signed(request: Request, event: str, webhook: WebhookConfig) -> None:
        sender = None
        try:
            request.state.signed = signatures.verify(event, webhook, request.headers, await request.body())
            sender = f"webhooks.{event}"  # No token's name has a dot.
        finally:
            count(sender)

    async def admit(
        request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
    ) -> None:
        caller = tokens.caller(bearer.credentials) if bearer else None
        if role == "webhook" and not caller and (event := request.path_params["event"]) in webhooks():
            await admit_signed(request, event, webhooks()[event])
            return
        count(caller.name if caller else None)
        if not (bearer and caller):
            detail = "A valid bearer token is needed. The owner's is in the home's file `token`."
            raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})
        if not caller.may(role) or (role == "webhook" and not caller.may_send(request.path_params["event"])):
            raise HTTPException(403, f"This is for {_WHO[role]}. Ask the owner for such a token.")
        request.state.caller, request.state.token = caller, bearer.credentials

    return admit


def _webhook(operations: Operations) -> Endpoint:
    async def webhook(request: Request, event: str, key: str | None = None) -> Response:
        """Emits an event from outside the home. The whole body is its data, and its runs are confined."""
        sent = getattr(request.state, "signed", None) or as_sent(request.headers, await request.body())
        if sent.is_ping:
            return answer({"event": event, "ping": True})
        data, id = sent.data, sent.id
        check_arguments({"data": data, "key": key})
        emitted = await operations.webhook(event, data, id, key)
        # The routines' names are not an outsider's to know.
        counts = {"triggered": "routines", "reached": "instances", "kept": "kept", "unhandled": "unhandled"}
        told = {name: len(emitted[listed]) for name, listed in counts.items()}
        return answer({"event": event, **told, "duplicate": emitted["duplicate"]})

    return webhook


def _stream(streams: Streams, tokens: Tokens) -> Endpoint:
    async def stream(request: Request) -> Response:
        """The journal's records from now on, as server-sent events."""
        return Stream(streams, lambda: tokens.caller(request.state.token) == request.state.caller)

    return stream
