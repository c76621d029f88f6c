"""The headless service: a driver with the HTTP API in front of it."""

import asyncio
import contextlib
import secrets
import signal
import socket
from collections.abc import Awaitable, Callable
from pathlib import Path

from watchbill.config.home import Config
from watchbill.errors import WatchbillError
from watchbill.service import address, health, page
from watchbill.service.api import build_app
from watchbill.service.driver import Driver
from watchbill.service.listening import BACKLOG, Server
from watchbill.service.logs import log, log_tick
from watchbill.service.metrics import Metrics
from watchbill.service.operations import Operations
from watchbill.service.reloading import Reloader
from watchbill.service.tokens import Tokens
from watchbill.store.local import LocalStore


async def serve(
    home: Path,
    config: Config,
    port: int | None,
    on_ready: Callable[[str, Operations], Awaitable[None]],
    *,
    at_once: bool = False,
) -> None:
    """Runs until SIGTERM or SIGINT, and reloads on SIGHUP.

    `at_once` is for a demo: every watch checks without the boot delay, and it ends with its terminal.
    """
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(contextlib.closing(LocalStore(home, write=True)))
        listener = stack.enter_context(_listen(config, port))
        found_at = address.Address(_url_of(listener), secrets.token_hex(8))
        driver = Driver(config, store, "tick" if at_once else "serve")
        driver.performer.page_url = found_at.url
        reloader, stop = Reloader(driver), asyncio.Event()
        metrics = Metrics(driver, reloader)
        stack.enter_context(driver.listening(log_tick))
        stack.enter_context(driver.listening(metrics.count))

        # Before the first tick, which may start child processes.
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            reloads = number == signal.SIGHUP and not at_once
            loop.add_signal_handler(number, reloader.ask if reloads else stop.set)
            stack.callback(loop.remove_signal_handler, number)

        log.info("starting", extra={"fields": {"home": home, "url": found_at.url}})
        async with driver:
            operations, tokens = Operations(driver), Tokens(home)
            app = build_app(operations, tokens)
            health.mount(app, driver, tokens, found_at.instance, reloader, metrics)
            page.mount(app, operations, tokens)
            serving = asyncio.create_task(Server(app, listener, stop).run_until_stopped())
            watching = asyncio.create_task(reloader.watch())
            for task in (driver.loop, serving):
                task.add_done_callback(lambda _: stop.set())
            try:
                address.publish(home, found_at)
                await on_ready(found_at.url, operations)
                await stop.wait()
            finally:
                log.info("stopping", extra={"fields": {}})
                watching.cancel()
                stop.set()
                app.state.streams.close()
                address.publish(home, None)
                await serving
        log.info("stopped", extra={"fields": {}})


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _listen(config: Config, port: int | None) -> socket.socket:
    host, port = config.service.host, config.service.port if port is None else port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise WatchbillError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Pass --port 0 for a free one."
        ) from None
