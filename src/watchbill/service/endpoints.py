"""Turns an operation's signature into an endpoint, and a request into its arguments."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from watchbill.errors import InputError
from watchbill.service import middleware
from watchbill.service.arguments import MAX_BYTES, check_arguments, decode, encode
from watchbill.service.routes import Route
from watchbill.service.tokens import Caller
from watchbill.store import archive
from watchbill.values import Json

MAX_ARCHIVE_BODY = archive.MAX_BYTES + MAX_BYTES
_STOPPED = "The service stopped before it answered. See `watchbill status` for what was done."
Endpoint = Callable[..., Awaitable[Response]]


def answer(data: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(
        encode(data), status, {"Cache-Control": "no-store", **(headers or {})}, "application/json"
    )


def in_plain_words(errors: Sequence[Mapping[str, Any]]) -> str:
    """The first of pydantic's errors. It never quotes the value, which may be large or secret."""
    name = next(part for part in errors[0]["loc"] if part not in ("query", "path"))
    problem = errors[0]["msg"]
    if errors[0]["type"] == "missing":
        return f"{name} is missing. Add it to the body."
    return f"{name} {problem.removeprefix('Input ').partition(',')[0]}."


def documented_body(schema: Json) -> Json:
    return {
        "requestBody": {"required": "required" in schema, "content": {"application/json": {"schema": schema}}}
    }


def endpoint_for(operation: Callable[..., Awaitable[Any]], route: Route) -> tuple[Endpoint, Json]:
    """The endpoint, and what OpenAPI cannot tell from its signature.

    Arguments come from the path, then from the query of a GET or the JSON body of anything else.
    Keyword-only ones say who asks, and come from the token. The body is read here, since FastAPI
    would read it before it checks the token.
    """
    parameters = inspect.signature(operation, eval_str=True).parameters
    given = [each for each in parameters.values() if each.kind is not each.KEYWORD_ONLY]
    in_url = [each for each in given if route.method == "GET" or f"{{{each.name}}}" in route.path]
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in given
        if each not in in_url
    }
    model = create_model(operation.__name__, __config__=ConfigDict(extra="forbid", strict=True), **fields)
    in_query = [each.name for each in in_url if f"{{{each.name}}}" not in route.path]

    async def endpoint(request: Request, **arguments: Any) -> Response:
        _must_be_known(request.query_params, in_query, "query")
        if route.method != "GET":
            arguments |= await _read_body(request, model, route)
        identity = _identity(request.state.caller)
        arguments |= {name: value for name, value in identity.items() if name in parameters}
        try:
            return answer(await operation(**arguments))
        except asyncio.CancelledError:
            # A server that stops cancels what still waits, and would answer with a bare 500.
            return answer({"detail": _STOPPED}, 503)

    first = inspect.Parameter("request", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Request)
    endpoint.__signature__ = inspect.Signature([first, *in_url])  # type: ignore[attr-defined]
    endpoint.__doc__ = operation.__doc__
    return endpoint, documented_body(model.model_json_schema()) if fields else {}


def _identity(caller: Caller) -> Json:
    return {"by": caller.name, "guest": None if caller.may("admin") else caller.name}


def _must_be_known(given: Mapping[str, Any], known: Sequence[str], place: str) -> None:
    if unknown := [name for name in given if name not in known]:
        raise InputError(
            f"The {place} has the unknown key {unknown[0][:80]!r}. It takes {', '.join(known) or 'none'}."
        )


async def _read_body(request: Request, model: type[BaseModel], route: Route) -> Json:
    if route.takes_archive:
        middleware.allow_body(request, MAX_ARCHIVE_BODY)
    body = decode((await request.body()).strip() or b"{}", "The body")
    if not isinstance(body, dict):
        raise InputError('The body is not a JSON object. Write it like {"text": "Hello"}.')
    if not route.takes_archive:  # An archive has its checksum, and holds whatever its home held.
        check_arguments(body)
    _must_be_known(body, list(model.model_fields), "body")
    try:
        return vars(model.model_validate(body))
    except ValidationError as error:
        raise InputError(in_plain_words(error.errors())) from None
