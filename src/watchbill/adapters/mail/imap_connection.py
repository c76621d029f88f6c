"""Reaching an IMAP server and signing in, with a cause and a remedy for each way that can fail."""

import imaplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from imap_tools.errors import ImapToolsError, MailboxLoginError
from imap_tools.mailbox import BaseMailBox

from watchbill.adapters.deadlines import Deadline, current_deadline, cutting_off
from watchbill.adapters.logins import credentials
from watchbill.adapters.mail import imap_refusals as refusals
from watchbill.adapters.trust import is_loopback, trusting
from watchbill.config.sources import MailConfig
from watchbill.values import Failure

SOCKET_SECONDS = 30


class _Client(imaplib.IMAP4):
    """Speaks over a connection that is open already, so that the deadline covers the greeting too."""

    def __init__(self, host: str, connection: socket.socket) -> None:
        self._connection = connection
        super().__init__(host)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return self._connection


class _MailBox(BaseMailBox):
    def __init__(self, client: imaplib.IMAP4) -> None:
        self._client = client
        super().__init__()

    def _get_mailbox_client(self) -> imaplib.IMAP4:
        return self._client


@contextmanager
def signed_in(config: MailConfig, folder: Path) -> Iterator[BaseMailBox]:
    address = urlsplit(config.imap or "")
    host, tls = address.hostname or "", trusting(config.ca_file)
    user, secret, is_token = credentials(config, folder)
    user = user or unquote(address.username or "")
    if not (user and secret):
        remedy = "Give user, and one of password_env, password_file and token_command."
        raise Failure(f"The config has no {'password' if user else 'user'} for {host}.", remedy=remedy)
    deadline, secure = current_deadline(), address.scheme == "imaps"
    with _explained(host, deadline), cutting_off(deadline) as watch, ExitStack() as stack:
        port, seconds = address.port or (993 if secure else 143), min(SOCKET_SECONDS, deadline.seconds)
        connection = stack.enter_context(socket.create_connection((host, port), seconds))
        watch(connection)
        if secure:
            connection = stack.enter_context(tls.wrap_socket(connection, server_hostname=host))
        mailbox = _MailBox(_Client(host, connection))
        try:
            if not secure:
                _start_tls(mailbox, host, tls, required=bool(config.ca_file) or not is_loopback(host))
            _sign_in(mailbox, host, user, secret, is_token)
            _introduce(mailbox.client)
            yield mailbox
            with suppress(OSError, imaplib.IMAP4.error, ImapToolsError):  # The work is done.
                mailbox.logout()
        finally:
            with suppress(OSError):
                mailbox.client.shutdown()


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
        if refusals.is_temporary(error):
            raise
        raise refusals.refused_login(host, user, is_token, error) from None


def _introduce(client: imaplib.IMAP4) -> None:
    """Some servers open no folder for a client that has not sent its ID (RFC 2971)."""
    since_login = b" ".join(filter(None, client.response("CAPABILITY")[1])).upper().split()
    if "ID" in client.capabilities or b"ID" in since_login:
        try:
            client.xatom("ID", '("name" "Watchbill")')
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error:
            pass  # It is a courtesy: a server that needs it will refuse the folder.


@contextmanager
def _explained(host: str, deadline: Deadline) -> Iterator[None]:
    try:
        yield
    except (OSError, imaplib.IMAP4.error, ImapToolsError, ValueError) as error:
        raise _failure(host, TimeoutError() if deadline.is_over() else error) from None


def _failure(host: str, error: Exception) -> Failure:
    """The server's own words are left out: they could quote a mail or a password."""
    later = "Check the address, its port and your network."
    match error:
        case ssl.SSLCertVerificationError():
            cause = f"The certificate of {host} is not trusted: {error.verify_message.rstrip('.')}."
            return Failure(cause, remedy="Check the host's name. For a private authority, set ca_file.")
        case TimeoutError():
            return Failure(f"{host} did not answer in time.", "transient", remedy=later)
        case imaplib.IMAP4.error() | ImapToolsError() if refusals.is_throttled(error):
            return refusals.throttled(host, refusals.seconds_asked(error))
        case imaplib.IMAP4.error() | ImapToolsError() if refusals.is_temporary(error):
            return refusals.unavailable(host)
        case imaplib.IMAP4.abort() | ssl.SSLEOFError() | ConnectionResetError() | BrokenPipeError():
            return Failure(f"{host} dropped the connection.", "transient", remedy=later)
        case ssl.SSLError():
            remedy = "Use imaps:// for port 993, and imap:// for port 143."
            return Failure(f"No TLS connection could be agreed with {host}.", remedy=remedy)
        case OSError():
            return Failure(f"{host} cannot be reached: {error.strerror}.", "transient", remedy=later)
    cause = f"{host} refused a request, or its answer made no sense."
    return Failure(cause, "transient", remedy="If it lasts, check the account in a mail client.")
