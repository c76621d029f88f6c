"""The user name and the password or token for a mail or calendar server."""

import asyncio
from contextlib import suppress
from pathlib import Path

from watchbill.adapters.deadlines import current_deadline
from watchbill.adapters.programs import run_command
from watchbill.adapters.secrets import read_secret, remember
from watchbill.config.sources import Login
from watchbill.values import Failure

TOKEN_SECONDS = 20


def credentials(login: Login, folder: Path) -> tuple[str, str, bool]:
    """The user, the secret, and whether that is an OAuth token. What the entry leaves out is empty.

    It blocks, so call it on a worker thread.
    """
    if login.token_command:
        return login.user or "", asyncio.run(_token(login.token_command, login, folder)), True
    return login.user or "", read_secret(login.password_env, login.password_file) or "", False


async def _token(command: tuple[str, ...], login: Login, folder: Path) -> str:
    remedy = (
        "Run the token_command yourself, and sign in again if it asks. It must print the token alone. "
        "Name the variables that it needs in pass_env."
    )
    running = asyncio.ensure_future(run_command(command, folder=folder, pass_env=login.pass_env))

    def stop() -> None:
        with suppress(RuntimeError):  # The loop has closed, so the command has ended.
            running.get_loop().call_soon_threadsafe(lambda: running.cancelling() or running.cancel())

    running.get_loop().call_later(TOKEN_SECONDS, stop)
    try:
        with current_deadline().interrupting(stop):
            token = (await running).strip()
    except asyncio.CancelledError:
        raise Failure(f"{command[0]} gave no token in time.", "transient", remedy=remedy) from None
    except Failure as failure:
        raise Failure(failure.cause, "signed_out", remedy=remedy) from None
    if len(token.split()) != 1 or not (token.isascii() and token.isprintable()):
        raise Failure(f"{command[0]} printed no token.", "signed_out", remedy=remedy)
    remember(token)
    return token
