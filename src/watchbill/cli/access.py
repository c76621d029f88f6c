"""Sends one operation to a home: through its fleet, through its service if that is up, or on its store."""

import contextlib
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from watchbill.cli.fleet import open_fleet
from watchbill.cli.options import hosted_name
from watchbill.errors import HomeInUse, InputError, NotFound, Refused, WatchbillError
from watchbill.service import address
from watchbill.service.arguments import check_arguments, encode
from watchbill.service.embedding import refuse_if_embedded
from watchbill.service.routes import ROUTES, Route

if TYPE_CHECKING:
    from watchbill.config.home import Config

LOCK_PATIENCE = 15.0
"""Seconds to wait for another command, or for a service that is still starting."""
HEALTH_PATIENCE = 10.0
MAX_NAME = 1_000
_ERRORS: dict[int, type[WatchbillError]] = {
    400: InputError,
    413: InputError,
    404: NotFound,
    409: Refused,
}
_NO_ANSWER = "The service failed or stopped before it answered. See `watchbill status` for what was done."


class _Service(NamedTuple):
    url: str
    trouble: str


def config_of(home: Path) -> "Config":
    from watchbill.config.loading import FILE_NAME, load_config

    refuse_if_embedded(home)
    return load_config(home / FILE_NAME)


def call(home: Path, operation: str, **arguments: Any) -> Any:
    if not ROUTES[operation].takes_archive:
        check_arguments(arguments)
    _must_fit_in_a_path(ROUTES[operation], arguments)
    if (name := hosted_name(home)) is not None:
        with open_fleet() as fleet:
            return fleet.call(name, operation, arguments)
    deadline = time.monotonic() + LOCK_PATIENCE
    while True:
        if service := _find_service(home):
            if service.trouble:
                raise WatchbillError(
                    f"The service at {service.url} is up, but {service.trouble}. "
                    "Look at its log, and restart it."
                )
            return _through_service(home, service.url, operation, arguments)
        try:
            return _on_store(home, operation, arguments)
        except HomeInUse:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def _must_fit_in_a_path(route: Route, arguments: dict[str, Any]) -> None:
    """Checked with the service down too, so that the refusal is the same."""
    for name, value in arguments.items():
        if f"{{{name}}}" in route.path and (
            value in ("", ".", "..") or "/" in value or len(value) > MAX_NAME
        ):
            raise NotFound(f"Nothing is named {value[:80]!r}. See `watchbill status`.")


def service_url(home: Path) -> str | None:
    """Where the home's service answers, healthy or not."""
    service = _find_service(home)
    return service.url if service else None


def _find_service(home: Path) -> _Service | None:
    if found := address.published(home):
        import httpx

        from watchbill.adapters.web import tls_context

        try:
            health = httpx.get(
                f"{found.url}/healthz", timeout=HEALTH_PATIENCE, trust_env=False, verify=tls_context()
            )
            if health.json().get("instance") == found.instance:
                return _Service(found.url, "" if health.is_success else "its ticks have stopped")
        except httpx.TimeoutException:
            # After a crash, a stranger may have the port.
            if _is_held(home):
                return _Service(found.url, "it does not answer. It may be suspended")
        except (httpx.HTTPError, ValueError, AttributeError):
            pass
    return None


def _is_held(home: Path) -> bool:
    from watchbill.store.local import lock_home

    try:
        lock_home(home).release()
    except HomeInUse:
        return True
    return False


def _through_service(home: Path, url: str, operation: str, arguments: dict[str, Any]) -> Any:
    import httpx

    from watchbill.adapters.web import tls_context

    route = ROUTES[operation]
    in_path = {name: str(value) for name, value in arguments.items() if f"{{{name}}}" in route.path}
    rest = {name: value for name, value in arguments.items() if name not in in_path and value is not None}
    path = route.path.format_map({name: quote(value, safe="") for name, value in in_path.items()})
    while True:
        try:
            response = httpx.request(
                route.method,
                f"{url}/v1{path}",
                params=rest if route.method == "GET" else None,
                content=None if route.method == "GET" else encode(rest),
                headers={"Authorization": f"Bearer {address.owner_token(home)}"},
                timeout=httpx.Timeout(10, read=None),
                trust_env=False,
                verify=tls_context(),
            )
        except httpx.HTTPError:
            raise WatchbillError(_NO_ANSWER) from None
        if response.status_code != httpx.codes.TOO_MANY_REQUESTS:
            break
        time.sleep(int(response.headers["retry-after"]))
    if response.is_success:
        return response.json()
    if "json" not in response.headers.get("content-type", ""):
        raise WatchbillError(_NO_ANSWER)
    raise _ERRORS.get(response.status_code, WatchbillError)(response.json()["detail"])


def _on_store(home: Path, operation: str, arguments: dict[str, Any]) -> Any:
    import asyncio

    from watchbill.service.driver import Driver
    from watchbill.service.operations import Operations
    from watchbill.store.local import LocalStore

    config, acting = config_of(home), ROUTES[operation].method != "GET"

    async def drive(store: LocalStore) -> Any:
        async with Driver(config, store, "command" if acting else "look") as driver:
            answer = await getattr(Operations(driver), operation)(**arguments)
            if acting:
                await driver.settle()
            return answer

    # The command prints its own result, so the console's messages and what a call prints go beside it.
    with contextlib.closing(LocalStore(home, write=acting)) as store, contextlib.redirect_stdout(sys.stderr):
        return asyncio.run(drive(store))
