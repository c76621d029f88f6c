"""A source ends its own read in time, and leaves nothing behind."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import copy_context
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.cli import eventually
from watchbill.adapters.calendars import open_calendar
from watchbill.adapters.deadlines import time_limit
from watchbill.adapters.logins import credentials
from watchbill.adapters.mail import open_mail
from watchbill.config.sources import CalendarConfig, Login, MailConfig
from watchbill.values import Failure

WHOLE_FEED = b"HTTP/1.0 200 OK\r\n\r\nBEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n"
TLS_RECORD = b"\x16\x03\x03\x3f\xff"


@contextmanager
def trickling(opening):
    """A server that never finishes. Gives its port, and events for when it is reached and left."""
    reached, left = threading.Event(), threading.Event()

    def serve():
        with listener.accept()[0] as connection, suppress(OSError):
            reached.set()
            connection.sendall(opening)
            while not left.wait(0.02):
                connection.sendall(b" ")
        left.set()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1], reached, left


def source_at(address, folder):
    if address.startswith("imap"):
        (folder / "password").write_text("correct-horse")
        return open_mail(MailConfig(imap=address, user="ana", password_file=folder / "password"))
    return open_calendar(CalendarConfig(ics=address))


@pytest.mark.parametrize(
    ("scheme", "opening"),
    [
        ("imap", b"* OK"),
        ("imap", b"* OK hi\r\n* CAPABILITY"),
        ("imaps", TLS_RECORD),
        ("http", b"HTTP/1.1 200 OK\r\nX-Slow:"),
        ("http", WHOLE_FEED),
        ("https", TLS_RECORD),
    ],
)
def test_an_answer_that_trickles_is_cut_off(tmp_path, scheme, opening):
    with trickling(opening) as (port, reached, left):
        source = source_at(f"{scheme}://127.0.0.1:{port}", tmp_path)
        with time_limit(0.5), pytest.raises(Failure, match="in time") as raised:
            source.probe()
        assert raised.value.kind == "transient"
        assert not reached.is_set() or left.wait(30)
    eventually(lambda: not any(isinstance(it, threading.Timer) for it in threading.enumerate()))


@pytest.mark.parametrize(("scheme", "opening"), [("imap", b"* OK"), ("http", WHOLE_FEED)])
def test_a_read_that_nobody_waits_for_ends_at_once(tmp_path, scheme, opening):
    with trickling(opening) as (port, reached, left), ThreadPoolExecutor() as pool:
        with time_limit(3_600):
            read = pool.submit(copy_context().run, source_at(f"{scheme}://127.0.0.1:{port}", tmp_path).probe)
            assert reached.wait(30)
        assert isinstance(read.exception(30), Failure) and left.wait(30)


def test_a_token_command_is_killed_with_its_read(tmp_path):
    login, pid = Login(token_command=["sh", "-c", "echo $$ > pid; exec sleep 600"]), tmp_path / "pid"
    with ThreadPoolExecutor() as pool:
        with time_limit(3_600):
            read = pool.submit(copy_context().run, credentials, login, tmp_path)
            eventually(lambda: pid.exists() and pid.read_text())
        assert read.exception(15).kind == "transient"
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)


def test_a_token_command_gets_only_the_variables_that_its_entry_names(monkeypatch):
    monkeypatch.setenv("VAULT_TOKEN", "for-the-vault")
    monkeypatch.setenv("MODEL_KEY", "for-the-model")
    login = Login(token_command=["sh", "-c", "echo $VAULT_TOKEN/$MODEL_KEY"], pass_env=["VAULT_TOKEN"])
    assert credentials(login, Path())[1] == "for-the-vault/"


def test_a_calendar_that_is_not_parsed_in_time_is_trouble_and_not_a_shorter_day(tmp_path):
    now = datetime.now(UTC)
    event = f"BEGIN:VEVENT\nUID:a\nDTSTART:{now:%Y%m%dT%H%M%SZ}\nEND:VEVENT\n"
    (tmp_path / "a.ics").write_text(f"BEGIN:VCALENDAR\n{event}END:VCALENDAR\n")
    with time_limit(0), pytest.raises(Failure, match="in time"):
        open_calendar(CalendarConfig(ics=tmp_path / "a.ics")).read(now, now, UTC, [])
