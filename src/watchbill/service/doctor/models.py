"""What can be learned about a model's server for free: its list of models."""

import httpx

from watchbill.adapters.models import http
from watchbill.adapters.web import tls_context
from watchbill.config.models import ModelConfig
from watchbill.values import Failure

_NO_LISTING = (404, 405, 501)


async def listed_models(entry: ModelConfig) -> list[str] | None:
    """None if the server answers, but not with a list."""
    target = http.endpoint(entry, "/models")
    server = target.server
    try:
        async with httpx.AsyncClient(trust_env=False, timeout=None, verify=tls_context()) as client:
            response = await client.get(target.url, headers=target.headers)
    except (httpx.HTTPError, httpx.InvalidURL):
        raise Failure(f"Cannot connect to {server}.", remedy=http.CHECK_ADDRESS) from None
    if response.status_code not in (200, *_NO_LISTING):
        raise http.status_failure(http.Response(server, response.status_code, b"", None))
    try:
        return [str(model["id"]) for model in response.json()["data"]]
    except (ValueError, KeyError, TypeError):
        return None
