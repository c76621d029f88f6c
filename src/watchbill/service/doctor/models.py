"""What can be learned about a model's server for free: its list of models."""

from urllib.parse import urlsplit

import httpx

from watchbill.adapters.models import anthropic, http, openai
from watchbill.adapters.web import tls_context
from watchbill.config.models import ModelConfig
from watchbill.values import Failure

_NO_LISTING = (404, 405, 501)


async def listed_models(entry: ModelConfig) -> list[str] | None:
    """None if the server answers, but not with a list."""
    key = http.read_key(entry)
    if entry.api == "anthropic":
        base = urlsplit(entry.base_url or anthropic.DEFAULT_BASE_URL)
        path = base.path.rstrip("/").removesuffix("/v1") + "/v1/models"
        headers = {"anthropic-version": anthropic.API_VERSION, **({"x-api-key": key} if key else {})}
    else:
        base = urlsplit(entry.base_url or openai.DEFAULT_BASE_URL)
        path = base.path.rstrip("/") + "/models"
        headers = {"Authorization": f"Bearer {key}"} if key else {}
    server = base.netloc.rpartition("@")[2]
    try:
        async with httpx.AsyncClient(trust_env=False, timeout=None, verify=tls_context()) as client:
            response = await client.get(base._replace(path=path).geturl(), headers=headers)
    except (httpx.HTTPError, httpx.InvalidURL):
        raise Failure(f"Cannot connect to {server}.", remedy=http.CHECK_ADDRESS) from None
    if response.status_code not in (200, *_NO_LISTING):
        raise http.status_failure(http.Response(server, response.status_code, b"", None))
    try:
        return [str(model["id"]) for model in response.json()["data"]]
    except (ValueError, KeyError, TypeError):
        return None
