import json
import mailbox
import os
import time
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from email.utils import formatdate

import pytest

from watchbill.adapters.mail import open_mail, parsing
from watchbill.config.sources import MailConfig
from watchbill.values import Failure

WEEK = 7 * 86_400


def raw(name, age=0):
    date = formatdate(time.time() - age)
    return f"From: Ben <BEN@example.com>\nMessage-ID: <{name}@x>\nSubject: {name}\nDate: {date}\n\nHi\n"


class Inbox:
    def __init__(self, kind, path):
        self.box = (mailbox.Maildir if kind == "maildir" else mailbox.mbox)(path)
        self.path, self.cursor, self.source = path, None, open_mail(MailConfig(**{kind: path}))

    def add(self, name, age=0, read=False):
        key = self.box.add(raw(name, age))
        if read:
            self.mark_read(key)
        self.box.flush()
        return key

    def mark_read(self, key):
        message = mailbox.mboxMessage(self.box[key])
        message.set_flags("RO")
        if isinstance(self.box, mailbox.Maildir):
            (self.path / "new" / key).rename(self.path / "cur" / f"{key}:2,S")
        else:
            self.box[key] = message
        self.box.flush()

    def read(self, limit=50):
        self.batch = self.source.read(self.cursor, datetime.now(UTC) - timedelta(days=1), limit)
        self.cursor = json.loads(json.dumps(self.batch.cursor))
        return sorted(mail.subject for mail in self.batch.mails)


@pytest.fixture(params=["maildir", "mbox"])
def inbox(request, tmp_path):
    inbox = Inbox(request.param, tmp_path / "inbox")
    yield inbox
    inbox.box.close()


@pytest.fixture
def old_maildir(tmp_path):
    inbox = Inbox("maildir", tmp_path / "inbox")
    for number in range(500):
        (inbox.path / "cur" / f"{1_600_000_000 + number}.x:2,").write_text(raw(f"old{number}", WEEK))
    assert inbox.read() == []
    return inbox


def test_first_read_takes_only_recent_unread_mail_across_batches(inbox):
    for name in "abc":
        inbox.add(name)
        inbox.add(f"old-{name}", age=WEEK)
        inbox.add(f"read-{name}", read=True)
    found = inbox.read(1)
    inbox.add("later", age=WEEK, read=True)
    for _ in range(5):
        found += inbox.read(1)
    assert sorted(found) == ["a", "b", "c", "later"]


def test_flags_and_deletions_neither_replay_nor_lose_mail(inbox):
    first, second = inbox.add("a"), inbox.add("b")
    assert inbox.read() == ["a", "b"]
    inbox.mark_read(first)
    inbox.box.remove(second)
    inbox.add("c")
    assert (inbox.read(), inbox.read()) == (["c"], [])


def test_a_flood_comes_once_and_leaves_the_cursor_small(inbox):
    inbox.read()
    for number in range(260):
        inbox.box.add(raw(f"{number:03}"))
    inbox.box.flush()
    assert sorted(name for _ in range(7) for name in inbox.read()) == [f"{it:03}" for it in range(260)]
    assert len(json.dumps(inbox.cursor)) < 4_000


def test_mail_is_recalled_after_its_flags_change(inbox):
    key = inbox.add("a")
    inbox.read()
    inbox.mark_read(key)
    found = inbox.source.recall({"a@x": inbox.batch.mails[0].locator, "gone@x": "0"})
    assert [(mail.id, mail.sender) for mail in found] == [("a@x", "ben@example.com")]


def test_a_bad_message_is_named_and_skipped(inbox):
    inbox.box.add("nonsense\n")
    inbox.add("a")
    assert (inbox.read(), len(inbox.batch.unreadable)) == (["a"], 1)


@pytest.mark.parametrize("place", ["new/plain", "cur/plain:2,S", "new/1500000000.late"])
def test_backdated_mail_is_told_from_renamed_mail(old_maildir, place):
    (old_maildir.path / "cur/1600000003.x:2,").rename(old_maildir.path / "cur/1600000003.x:2,S")
    (old_maildir.path / place).write_text(raw("a"))
    os.utime(old_maildir.path / place, (1, 1))
    assert (old_maildir.read(), old_maildir.read()) == (["a"], [])


def test_tidying_old_mail_replays_none(old_maildir):
    (old_maildir.path / "cur/1600000003.x:2,").rename(old_maildir.path / "cur/1600000003.x:2,S")
    (old_maildir.path / "cur/1600000004.x:2,").unlink()
    assert old_maildir.read() == []


@pytest.mark.parametrize("kind", ["maildir", "mbox"])
@pytest.mark.parametrize("name", ["missing", "notes.txt", "."])
def test_what_is_no_mailbox_fails_with_a_remedy(tmp_path, kind, name):
    (tmp_path / "notes.txt").write_text("Buy milk")
    with pytest.raises(Failure) as caught:
        open_mail(MailConfig(**{kind: tmp_path / name})).read(None, datetime.now(UTC), 1)
    assert caught.value.remedy


def test_html_and_encoded_headers_become_text():
    mail = parsing.parse_mail(
        b"Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\nList-Id: x\nContent-Type: text/html; charset=latin-1\n\n"
        b"<style>p {}</style><p>Caf\xe9 &amp; tea</p>"
    )
    assert (mail.subject, mail.text, mail.automated) == ("Grüße", "Café & tea", True)


def test_attachments_neither_replace_the_body_nor_lose_the_mail(monkeypatch):
    monkeypatch.setattr(parsing, "MAX_MESSAGE_BYTES", 2_000)
    outer, inner = EmailMessage(), EmailMessage()
    outer["Subject"] = "Files"
    outer.set_content("<p>Outer</p>", subtype="html")
    inner.set_content("Inner")
    outer.add_attachment(inner)
    outer.add_attachment(bytes(9_000), "application", "pdf")
    assert parsing.parse_mail(bytes(outer)).text == "Outer"
