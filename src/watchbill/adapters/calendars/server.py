"""One check's requests to a calendar server. The address may be a secret, so errors name only its host."""

import logging
import re
import socket
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from watchbill.adapters.calendars.parsing import MAX_FEED_BYTES
from watchbill.adapters.deadlines import Deadline, current_deadline, cutting_off
from watchbill.adapters.logins import credentials
from watchbill.adapters.trust import is_loopback, trusting
from watchbill.adapters.web import seconds_to_wait, tls_context
from watchbill.config.sources import Login
from watchbill.values import Failure

SILENCE_SECONDS = 30
MAX_REDIRECTS = 5
CHECK_ADDRESS = "Check the calendar's address."

# Microsoft 365 may give a published calendar only to a browser. Other sites put a challenge before one.
_AS_ITSELF = "Watchbill"
_AS_A_BROWSER = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/140.0.0.0 Safari/537.36 Watchbill"
)
# iCloud keeps each account on a numbered host.
_ICLOUD = re.compile(r"(p\d+-)?(caldav|calendars)\.icloud\.com")


@dataclass(frozen=True, slots=True)
class Answer:
    url: httpx.URL
    """After any redirects."""
    status: int
    headers: httpx.Headers
    body: bytes


def may_follow(named: httpx.URL, target: httpx.URL) -> bool:
    """Whether `target` is on the site that the config names, and no less protected."""
    if (target.scheme, target.host, target.port) == (named.scheme, named.host, named.port):
        return True
    both_icloud = all(_ICLOUD.fullmatch(url.host) for url in (named, target))
    return (target.scheme, target.port) == ("https", None) and (target.host == named.host or both_icloud)


class Server:
    def __init__(
        self,
        client: httpx.Client,
        address: httpx.URL,
        deadline: Deadline,
        watch: Callable[[socket.socket], None],
    ) -> None:
        self._client, self.address, self.host = client, address, address.host
        self._deadline, self._watch, self._bytes_left = deadline, watch, MAX_FEED_BYTES
        self._as_browser = _is_outlook(address)

    def ask(self, method: str, url: httpx.URL, headers: Mapping[str, str], body: str = "") -> Answer:
        """A success, or 304. Redirects are followed here, as httpx would turn a REPORT into a GET."""
        asked = url
        for _ in range(MAX_REDIRECTS + 1):
            if not may_follow(self.address, url):
                site = f"{url.scheme}://{url.netloc.decode()}"
                raise Failure(
                    f"{self.host} points to {site}, which the config does not name.",
                    remedy="If you trust that site, give the calendar's address there.",
                )
            self._check_time()
            request = self._client.build_request(
                method,
                url,
                headers={"User-Agent": _AS_A_BROWSER if self._as_browser else _AS_ITSELF, **headers},
                content=body,
                extensions={"trace": self._trace},
            )
            with closing(self._client.send(request, stream=True)) as response:
                if response.has_redirect_location:
                    self._body(response)  # Read to its end, the connection serves the next request.
                    url = url.join(response.headers["Location"])
                    if _is_outlook(url) and not self._as_browser:
                        url, self._as_browser = asked, True
                elif "X-OWA-Error" in response.headers and not self._as_browser:
                    self._as_browser = True
                elif response.is_success or response.status_code == httpx.codes.NOT_MODIFIED:
                    return Answer(url, response.status_code, response.headers, self._body(response))
                else:
                    raise self.refusal(response.status_code, response.headers.get("Retry-After", ""))
        raise Failure(f"{self.host} redirects more than {MAX_REDIRECTS} times.", remedy=CHECK_ADDRESS)

    def _trace(self, event: str, info: Mapping[str, Any]) -> None:
        if event.endswith(".connect_tcp.complete"):
            self._watch(info["return_value"].get_extra_info("socket"))

    def _body(self, response: httpx.Response) -> bytes:
        chunks = []
        for chunk in response.iter_bytes():
            self._check_time()
            self._bytes_left -= len(chunk)
            if self._bytes_left < 0:
                cause = f"{self.host} sent more than {MAX_FEED_BYTES // 2**20} MiB."
                raise Failure(cause, remedy="Use a smaller calendar.")
            chunks.append(chunk)
        self._check_time()  # An answer without a length ends, as if whole, where it is cut off.
        return b"".join(chunks)

    def _check_time(self) -> None:
        if self._deadline.is_over():
            raise httpx.ReadTimeout("")

    def refusal(self, status: int, retry_after: str = "") -> Failure:
        wait = seconds_to_wait(retry_after)
        if status == httpx.codes.UNAUTHORIZED:
            remedy = "Check the user and the password or token. Many providers need an app password."
            return Failure(f"{self.host} refused the login (HTTP {status}).", "signed_out", remedy=remedy)
        if status == httpx.codes.TOO_MANY_REQUESTS or (
            wait is not None and httpx.codes.is_client_error(status)
        ):
            cause = f"{self.host} asks for fewer requests (HTTP {status})."
            remedy = "This passes by itself. If it lasts, check less often."
            return Failure(cause, "rate_limit", remedy=remedy, wait=wait)
        if httpx.codes.is_server_error(status) or status == httpx.codes.REQUEST_TIMEOUT:
            cause = f"{self.host} cannot answer now (HTTP {status})."
            return Failure(cause, "transient", remedy="If this lasts, check the server.", wait=wait)
        remedy = "Check the calendar's address, and that you may still read it."
        return Failure(f"{self.host} did not give the calendar (HTTP {status}).", remedy=remedy)


def _is_outlook(url: httpx.URL) -> bool:
    return url.host.startswith("outlook.") or url.path.lower().startswith("/owa/")


@contextmanager
def visit(address: str, login: Login, folder: Path, *, is_secret: bool = False) -> Iterator[Server]:
    """`is_secret` says that the address is itself a login."""
    # httpx would log each address whole.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    url = _web_address(address)
    user, secret, is_token = credentials(login, folder)
    user, secret, local = user or url.username, secret or url.password, is_loopback(url.host)
    if (secret or is_secret) and url.scheme != "https" and not local:
        cause = f"The {'login' if secret else 'secret address'} would travel to {url.host} unencrypted."
        raise Failure(cause, remedy="Start the calendar's address with https://.")
    deadline = current_deadline()
    try:
        with (
            cutting_off(deadline) as watch,
            httpx.Client(
                auth=(user, secret) if secret and not is_token else None,
                headers={"Authorization": f"Bearer {secret}"} if is_token else None,
                verify=trusting(login.ca_file) if login.ca_file else tls_context(),
                timeout=min(SILENCE_SECONDS, deadline.seconds),
                limits=httpx.Limits(max_connections=1),  # Only the newest is cut off in time.
                trust_env=not local,  # A proxy would see a login that is meant for this machine.
            ) as client,
        ):
            yield Server(client, url.copy_with(userinfo=b""), deadline, watch)
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise _broken(url.host, httpx.ReadTimeout("") if deadline.is_over() else error) from None


def _web_address(address: str) -> httpx.URL:
    failure = Failure("The calendar's address is not an https or webcal address.", remedy=CHECK_ADDRESS)
    try:
        url = httpx.URL(re.sub(r"(?i)^webcals?:", "https:", address))
    except (httpx.InvalidURL, UnicodeError):
        raise failure from None
    if url.scheme not in ("http", "https") or not url.host:
        raise failure
    return url


def _broken(host: str, error: Exception) -> Failure:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        remedy = "Check the address. For a server with its own certificate authority, set ca_file."
        return Failure(f"The certificate of {host} is not trusted.", remedy=remedy)
    if isinstance(error, httpx.TimeoutException):
        cause = f"{host} did not answer in time."
    elif isinstance(error, httpx.ConnectError):
        cause = f"{host} cannot be reached."
    else:
        cause = f"The answer of {host} broke off or was garbled."
    return Failure(cause, "transient", remedy="Check the network, and that the server is up.")
