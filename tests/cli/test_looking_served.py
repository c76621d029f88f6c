"""The assistant's eyes in the real service, on a Maildir and an .ics file."""

import mailbox
from datetime import UTC, datetime, timedelta

from tests.adapters.test_calendars import text_of
from tests.support.cli import serving, watchbill
from tests.support.model_server import ModelServer, calls, says

ASKS = "I need the signed contract by tomorrow, please."
CONFIG = """
timezone = "UTC"
[models.local]
model = "small"
base_url = "{url}"
[mail.personal]
maildir = "Maildir"
[calendars.work]
ics = "work.ics"
[routines.watch]
cron = "0 0 1 1 *"
[routines.week]
cron = "0 17 * * 5"
prompt = "Look at next week's meetings, and tell me what to prepare."
"""


def test_a_chat_and_a_routine_read_the_mail_and_the_calendar(tmp_path):
    tomorrow, later = (datetime.now(UTC).date() + timedelta(days=days) for days in (1, 9))
    events = (
        f"UID:{title}|SUMMARY:{title}|DTSTART:{day:%Y%m%d}T090000Z|DTEND:{day:%Y%m%d}T100000Z"
        for title, day in (("Dentist", tomorrow), ("Audit", later))
    )
    (tmp_path / "work.ics").write_bytes(text_of(*events))
    archive = mailbox.Maildir(tmp_path / "Maildir").add_folder("Archive")
    archive.add(f"Message-ID: <b1@example.org>\nFrom: Ben <ben@example.org>\nSubject: Hi\n\n{ASKS}")
    script = (
        calls("read_calendar", first_day=str(tomorrow), last_day=None),
        calls("search_mail", person="Ben"),
        calls("read_mail", id="b1@example.org"),
        says(f"The dentist. Ben wrote: {ASKS}"),
        calls("read_calendar", first_day=str(later), last_day=str(later + timedelta(days=6))),
        says("Prepare the audit."),
    )
    with ModelServer(*script) as model:
        (tmp_path / "watchbill.toml").write_text(CONFIG.format(url=model.url))
        with serving(tmp_path):
            asked = watchbill(
                tmp_path, "ask", "assistant", "What is on my calendar tomorrow, and what did Ben want?"
            )
            assert ASKS in asked.stdout
            assert "Prepare the audit." in watchbill(tmp_path, "run", "week").stdout
    results = [request.body["messages"][-1]["content"] for request in model.requests]
    assert "Dentist" in results[1] and "Audit" not in results[1]
    assert ASKS in results[2] and ASKS in results[3] and "Audit" in results[5]
    files = (file for file in tmp_path.rglob("*") if file.is_file())
    holding = {file.relative_to(tmp_path).parts[0] for file in files if ASKS.encode() in file.read_bytes()}
    assert holding - {"commits"} == {"Maildir", "threads"}


def test_doctor_says_when_nothing_raises_an_event(tmp_path):
    mailbox.Maildir(tmp_path / "Maildir")
    config = '[mail.personal]\nmaildir = "Maildir"\n[routines.tell]\non = "mail.received"\ncommand = ["true"]'
    (tmp_path / "watchbill.toml").write_text(config)
    assert "listens for mail.received" not in watchbill(tmp_path, "doctor").stdout
    watchbill(tmp_path, "tick")
    watchbill(tmp_path, "pause", "watch")
    assert "listens for mail.received" in watchbill(tmp_path, "doctor").stdout
