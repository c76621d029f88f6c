"""One JSON request to a model's server, and what its HTTP status means for any API.

Nothing here waits for long or times a reply: the engine owns retries, and cancels a call that stalls.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed

from watchbill.adapters.secrets import read_secret, redact
from watchbill.adapters.web import seconds_to_wait, tls_context
from watchbill.config.models import ModelConfig
from watchbill.values import Failure, Json

MAX_RESPONSE_BYTES = 4_000_000
CHECK_ADDRESS = "Check the model's base_url, and that its server is running."
CHECK_KEY = "Check the key that the model's api_key_env or api_key_file names."

DEFAULT_BASE_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
ANTHROPIC_VERSION = "2023-06-01"

_TIMEOUT = httpx.Timeout(None, connect=10)


@dataclass(frozen=True, slots=True)
class Response:
    server: str
    """Host and port: the rest of an address may hold a secret."""
    status: int
    body: bytes
    retry_after: float | None


@dataclass(frozen=True, slots=True)
class Endpoint:
    server: str
    url: str
    headers: Mapping[str, str] = field(repr=False)


def endpoint(config: ModelConfig, path: str) -> Endpoint:
    """Where a request goes, and with which key. There is none at a provider without a key."""
    key, base = _read_key(config), urlsplit(config.base_url or DEFAULT_BASE_URLS[config.provider])
    server, folder = base.netloc.rpartition("@")[2], base.path.rstrip("/")
    if not key and base.hostname in {urlsplit(url).hostname for url in DEFAULT_BASE_URLS.values()}:
        lack = "no key" if config.base_url else "neither a base_url nor a key"
        remedy = f"Give it the base_url of your own server, or an api_key_env or api_key_file for {server}."
        raise Failure(f"The model has {lack}, so nothing was sent to {server}.", "signed_out", remedy=remedy)
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    if config.provider == "anthropic":
        # Anthropic's own clients take the address without /v1, and OpenAI's take it with.
        folder = folder.removesuffix("/v1") + "/v1"
        headers = {"anthropic-version": ANTHROPIC_VERSION, **({"x-api-key": key} if key else {})}
    return Endpoint(server, base._replace(path=folder + path).geturl(), headers)


def _read_key(config: ModelConfig) -> str | None:
    key = read_secret(config.api_key_env, config.api_key_file)
    if key is not None and not (key.isascii() and key.isprintable()):
        raise Failure(
            "The model's key has a line break or a stray character.", "signed_out", remedy=CHECK_KEY
        )
    return key


async def post_json(config: ModelConfig, path: str, payload: Json) -> Response:
    target = endpoint(config, path)
    server = target.server
    content = json.dumps(payload, ensure_ascii=False).encode(errors="replace")
    try:
        return await _post(server, target.url, target.headers, content)
    except httpx.InvalidURL:
        raise Failure("The model's base_url is not a valid address.", remedy=CHECK_ADDRESS) from None
    except (httpx.ConnectError, httpx.ConnectTimeout) as error:
        cause = f"Cannot connect to {server}: {str(error) or 'timed out'}."
        raise Failure(cause, "transient", remedy=CHECK_ADDRESS) from None
    except httpx.HTTPError:
        raise Failure(f"The connection to {server} broke before the answer was whole.", "transient") from None


def status_failure(response: Response, codes: Sequence[str] = ()) -> Failure:
    """The failure for an error status that the API's own error codes do not explain."""
    server, status = response.server, response.status
    detail = next((code for code in map(redact, codes) if re.fullmatch(r"[a-z_]{1,40}", code)), "")
    label = f"HTTP {status}, {detail}" if detail else f"HTTP {status}"
    if status in (401, 403):
        return key_refused(response, label)
    if status == 402:
        return out_of_credit(response)
    if status == 429:
        return Failure(f"{server} is limiting requests ({label}).", "rate_limit", wait=response.retry_after)
    if status in (408, 409) or status >= 500:
        return Failure(f"{server} could not answer ({label}).", "transient", wait=response.retry_after)
    if status < 400:
        return Failure(
            f"{server} redirects elsewhere ({label}).", remedy="Set base_url to the final address."
        )
    if status == 404:
        remedy = "Check the model's name and its base_url, which usually ends in /v1."
        return Failure(f"{server} does not know this model or address ({label}).", remedy=remedy)
    remedy = "Check that the model supports tools and JSON answers. The server's log may say more."
    return Failure(f"{server} refused the request ({label}).", remedy=remedy)


def key_refused(response: Response, label: str) -> Failure:
    return Failure(f"{response.server} did not accept the key ({label}).", "signed_out", remedy=CHECK_KEY)


def out_of_credit(response: Response) -> Failure:
    cause = f"The account at {response.server} is out of credit."
    return Failure(cause, "out_of_credit", remedy="Add credit to it, or use another model.")


def usage_limit(response: Response, resets_in: float | None) -> Failure:
    wait = response.retry_after if resets_in is None else resets_in
    return Failure(f"The usage limit at {response.server} is reached.", "usage_limit", wait=wait)


# A connection that never opened carried no request, so trying again cannot be billed twice.
@retry(
    retry=retry_if_exception_type(httpx.ConnectError),
    stop=stop_after_attempt(3),
    wait=wait_fixed(0.1),
    reraise=True,
)
async def _post(server: str, url: str, headers: Mapping[str, str], content: bytes) -> Response:
    headers = {"Content-Type": "application/json", "Accept-Encoding": "identity", **headers}
    async with (
        httpx.AsyncClient(trust_env=False, timeout=_TIMEOUT, verify=tls_context()) as client,
        client.stream("POST", url, headers=headers, content=content) as response,
    ):
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                raise Failure(f"{server} sent more than 4 MB.", remedy="Set the model's max_output_tokens.")
        wait = seconds_to_wait(response.headers.get("Retry-After", ""))
        return Response(server, response.status_code, bytes(body), wait)
