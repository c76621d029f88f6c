"""Reaching an IMAP server and signing in, with a cause and a remedy for each way that can fail."""

import imaplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from imap_tools.errors import ImapToolsError, MailboxLoginError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxUnencrypted

from watchbill.adapters.logins import credentials
from watchbill.adapters.trust import is_loopback, trusting
from watchbill.config.sources import MailConfig
from watchbill.values import Failure

SOCKET_SECONDS = 30


@contextmanager
def signed_in(config: MailConfig, folder: Path) -> Iterator[BaseMailBox]:
    address = urlsplit(config.imap or "")
    host, tls = address.hostname or "", trusting(config.ca_file)
    user, secret, is_token = credentials(config, folder)
    user = user or unquote(address.username or "")
    if not (user and secret):
        remedy = "Give user, and one of password_env, password_file and token_command."
        raise Failure(f"The config has no {'password' if user else 'user'} for {host}.", remedy=remedy)
    with _explained(host):
        mailbox: BaseMailBox
        if address.scheme == "imaps":
            mailbox = MailBox(host, address.port or 993, SOCKET_SECONDS, ssl_context=tls)
        else:
            mailbox = MailBoxUnencrypted(host, address.port or 143, SOCKET_SECONDS)
        try:
            if address.scheme == "imap":
                _start_tls(mailbox, host, tls, required=bool(config.ca_file) or not is_loopback(host))
            _sign_in(mailbox, host, user, secret, is_token)
            yield mailbox
            with suppress(OSError, imaplib.IMAP4.error, ImapToolsError):  # The work is done.
                mailbox.logout()
        finally:
            with suppress(OSError):
                mailbox.client.shutdown()


def is_temporary(answer: object) -> bool:
    return any(f"[{code}]" in str(answer) for code in ("UNAVAILABLE", "INUSE", "LIMIT", "THROTTLED"))


def _start_tls(mailbox: BaseMailBox, host: str, tls: ssl.SSLContext, *, required: bool) -> None:
    if "STARTTLS" in mailbox.client.capabilities:
        mailbox.client.starttls(tls)
    elif required:
        raise Failure(f"{host} offers no encryption, so no password was sent.", remedy="Use imaps://.")


def _sign_in(mailbox: BaseMailBox, host: str, user: str, secret: str, is_token: bool) -> None:
    try:
        if is_token:
            mailbox.xoauth2(user, secret, initial_folder=None)
        elif (user + secret).isascii() and (user + secret).isprintable():
            mailbox.login(user, secret, initial_folder=None)
        else:  # LOGIN can carry neither other alphabets nor a line break.
            mailbox.login_utf8(user, secret, initial_folder=None)
    except imaplib.IMAP4.abort:
        raise
    except (MailboxLoginError, imaplib.IMAP4.error) as error:
        if is_temporary(error):
            raise
        what, remedy = (
            ("token", "Sign in again with the program in token_command.")
            if is_token
            else ("password", "Check the user and the password. Many providers need an app password.")
        )
        raise Failure(f"{host} refused the {what} of {user}.", "signed_out", remedy=remedy) from None


@contextmanager
def _explained(host: str) -> Iterator[None]:
    """The server's own words are left out: they could quote a mail or a password."""
    later = "Check the address, its port and your network."
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        cause = f"The certificate of {host} is not trusted: {error.verify_message.rstrip('.')}."
        raise Failure(cause, remedy="Check the host's name. For a private authority, set ca_file.") from None
    except TimeoutError:
        raise Failure(f"{host} did not answer in time.", "transient", remedy=later) from None
    except (imaplib.IMAP4.abort, ssl.SSLEOFError, ConnectionResetError, BrokenPipeError):
        raise Failure(f"{host} dropped the connection.", "transient", remedy=later) from None
    except ssl.SSLError:
        remedy = "Use imaps:// for port 993, and imap:// for port 143."
        raise Failure(f"No TLS connection could be agreed with {host}.", remedy=remedy) from None
    except OSError as error:
        raise Failure(f"{host} cannot be reached: {error.strerror}.", "transient", remedy=later) from None
    except (imaplib.IMAP4.error, ImapToolsError, ValueError):
        cause = f"{host} refused a request, or its answer made no sense."
        raise Failure(cause, "transient", remedy="If it lasts, check the account in a mail client.") from None
