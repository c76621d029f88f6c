"""The calls that are made to Temporal. Its SDK reads the address, namespace and TLS from the environment."""

import contextlib
import logging
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from uuid import UUID

from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig
from temporalio.service import RPCError, RPCStatusCode

from watchbill.errors import InputError, WatchbillError
from watchbill.fleet.workflow import TASK_QUEUE, WAKE_SIGNAL, HomeWorkflow

_TIMEOUT = timedelta(seconds=10)


class Unreachable(WatchbillError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Temporal cannot be used ({cause}). Check that it is up, and the TEMPORAL_* variables."
        )


@cache
def _runtime() -> Runtime:
    """The SDK's core would print its warnings itself, in a format of its own."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio.core"))
    return Runtime(telemetry=TelemetryConfig(logging=LoggingConfig(LoggingConfig.default.filter, forwarding)))


async def connect() -> Client:
    try:
        settings = ClientConfig.load_client_connect_config(disable_file=True)
    except (RuntimeError, ValueError, OSError):
        raise InputError("A TEMPORAL_* variable is wrong. Check those for TLS and the profile.") from None
    if not settings.get("target_host"):
        raise InputError("Set $TEMPORAL_ADDRESS to the fleet's Temporal server, like localhost:7233.")
    try:
        return await Client.connect(**settings, runtime=_runtime())
    except ValueError:
        raise InputError("$TEMPORAL_ADDRESS is not an address. Write it like localhost:7233.") from None
    except RuntimeError:
        raise Unreachable("no connection") from None


def workflow_id(home: UUID) -> str:
    return f"watchbill-{home}"


@contextlib.contextmanager
def _explained(*harmless: RPCStatusCode) -> Iterator[None]:
    try:
        yield
    except RPCError as error:
        if error.status not in harmless:
            raise Unreachable(error.status.name.lower().replace("_", " ")) from None


async def request_wake(client: Client, home: UUID) -> None:
    """Asks Temporal to wake the home now, and starts its workflow if it has none. It does not wait."""
    with _explained():
        await client.start_workflow(
            HomeWorkflow.run,
            str(home),
            id=workflow_id(home),
            task_queue=TASK_QUEUE,
            start_signal=WAKE_SIGNAL,
            rpc_timeout=_TIMEOUT,
        )


async def end_workflow(client: Client, home: UUID) -> None:
    with _explained(RPCStatusCode.NOT_FOUND):
        await client.get_workflow_handle(workflow_id(home)).terminate(rpc_timeout=_TIMEOUT)
