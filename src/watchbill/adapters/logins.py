"""Who signs in to a mail or calendar server, and with what."""

import asyncio
from pathlib import Path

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
        return login.user or "", asyncio.run(_token(login.token_command, folder)), True
    return login.user or "", read_secret(login.password_env, login.password_file) or "", False


async def _token(command: tuple[str, ...], folder: Path) -> str:
    remedy = "Run the token_command yourself, and sign in again if it asks. It must print the token alone."
    try:
        async with asyncio.timeout(TOKEN_SECONDS):
            token = (await run_command(command, folder=folder)).strip()
    except TimeoutError:
        cause = f"{command[0]} gave no token within {TOKEN_SECONDS} seconds."
        raise Failure(cause, "transient", remedy=remedy) from None
    except Failure as failure:
        raise Failure(failure.cause, "signed_out", remedy=remedy) from None
    if len(token.split()) != 1 or not (token.isascii() and token.isprintable()):
        raise Failure(f"{command[0]} printed no token.", "signed_out", remedy=remedy)
    remember(token)
    return token
