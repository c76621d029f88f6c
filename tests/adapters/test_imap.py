import email
import email.policy
import imaplib
import json
import mailbox
import socket
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.cli import watchbill
from tests.support.dovecot import PASSWORD, dovecot, dovecot_server, letter  # noqa: F401
from tests.support.imap_relay import imap_relay
from watchbill.adapters import deadlines
from watchbill.adapters.mail import imap_connection, imap_reading, open_mail
from watchbill.adapters.mail.drafts import compose_reply
from watchbill.adapters.secrets import redact
from watchbill.config.sources import MailConfig
from watchbill.engine.effects import ReadMail
from watchbill.service.performer import _read_mail
from watchbill.values import Failure, Mail

DAY = 86_400


@pytest.fixture
def account(request):
    return request.getfixturevalue("dovecot").account()


@pytest.fixture
def relay(account):
    with imap_relay(account) as relay:
        yield relay


@pytest.fixture(scope="module")
def secured():
    with dovecot_server(tls=True) as server:
        yield server


@pytest.fixture
def sent(monkeypatch):
    lines, send = [], imaplib.IMAP4.send
    monkeypatch.setattr(imaplib.IMAP4, "send", lambda self, data: (lines.append(data), send(self, data)))
    return lines


class Reader:
    def __init__(self, account=None, **settings):
        login = {"imap": account.url, "password_file": account.password_file} if account else {}
        self.source, self.cursor = open_mail(MailConfig(**login | settings)), None
        self.since = datetime.now(UTC) - timedelta(days=1)

    def read(self, limit=100):
        self.batch = self.source.read(self.cursor, self.since, limit)
        self.cursor = json.loads(json.dumps(self.batch.cursor))
        return [mail.id for mail in self.batch.mails]

    def failure(self):
        with pytest.raises(Failure) as raised:
            self.read()
        assert raised.value.remedy
        return raised.value


def watch(home, **accounts):
    entries = [
        f'[mail.{name}]\nimap = "{account.url}"\npassword_file = "{account.password_file}"\n'
        for name, account in accounts.items()
    ]
    (home / "watchbill.toml").write_text("".join(entries))


def brief_after_tick(home):
    assert watchbill(home, "tick").code == 0
    return json.dumps(watchbill(home, "brief", "--json").json())


def test_the_watch_shows_two_accounts_and_leaves_flags_alone(account, tmp_path):
    other = account.server.account()
    account.deliver(letter("a@x"))
    other.deliver(letter("b@x"))
    before = account.files()
    watch(tmp_path, personal=account, work=other)
    brief = brief_after_tick(tmp_path)
    assert "a@x" in brief and "b@x" in brief
    assert before and account.files() == before


def test_the_watch_keeps_its_brief_through_a_rebuild(account, tmp_path):
    first = letter("a@x")
    account.deliver(first)
    watch(tmp_path, personal=account)
    brief_after_tick(tmp_path)
    account.rebuild()
    account.deliver(letter("b@x"), first)
    brief = brief_after_tick(tmp_path)
    assert "a@x" in brief and "b@x" in brief


def test_a_check_recalls_and_reads_on_one_connection(account, sent):
    account.deliver(letter("a@x"))
    reader = Reader(account)
    reader.read()
    account.deliver(letter("b@x"))
    sent.clear()
    effect = ReadMail("personal", {"a@x": reader.batch.mails[0].locator}, reader.cursor, reader.since, 9)
    found = _read_mail(reader.source, effect)
    assert [mail.id for mail in (*found.recalled, *found.batch.mails)] == ["a@x", "b@x"]
    assert sum(b" LOGIN " in line for line in sent) == 1


def test_a_wrong_password_shows_in_the_brief_without_the_password(account, tmp_path):
    account.password_file = tmp_path / "password"
    account.password_file.write_text(PASSWORD)
    watch(tmp_path, personal=account)
    brief_after_tick(tmp_path)
    account.password_file.write_text("wrong-pony")
    brief = brief_after_tick(tmp_path)
    assert "refused the password" in brief and "wrong-pony" not in brief


def test_a_dropped_connection_is_trouble_and_loses_nothing(account, tmp_path, monkeypatch):
    watch(tmp_path, personal=account)
    brief_after_tick(tmp_path)
    account.deliver(letter("a@x"))
    send = imaplib.IMAP4.send

    def cut(client, data):
        if b"BODY.PEEK[]" in data:
            client.sock.shutdown(socket.SHUT_RDWR)
        send(client, data)

    with monkeypatch.context() as patch:
        patch.setattr(imaplib.IMAP4, "send", cut)
        assert "dropped the connection" in brief_after_tick(tmp_path)
    brief = brief_after_tick(tmp_path)
    assert "a@x" in brief and "dropped" not in brief


def test_a_first_read_takes_recent_unread_mail_and_a_quiet_one_fetches_nothing(account, sent):
    account.deliver(letter("old@x", age=9 * DAY), age=9 * DAY)
    account.deliver(letter("read@x"), flags=r"\Seen")
    account.deliver(letter("imported@x", age=9 * DAY), letter("a@x"), letter("b@x"))
    reader = Reader(account)
    assert [reader.read(1), reader.read(1)] == [["a@x"], ["b@x"]]
    assert sum(b"BODY.PEEK[]" in line for line in sent) == 2
    sent.clear()
    assert reader.read() == []
    assert [line.split()[1] for line in sent] == [
        b"CAPABILITY",
        b"LOGIN",
        b"ID",
        b"EXAMINE",
        b"UID",
        b"LOGOUT",
    ]
    assert b"SEARCH UID 6:*" in sent[4]


@pytest.mark.parametrize("arrivals_kept", [True, False])
def test_a_rebuild_loses_and_repeats_nothing(account, monkeypatch, arrivals_kept):
    monkeypatch.setattr(imap_reading, "REMEMBERED", 2)
    messages = {age: letter(f"{age}@x", age=age) for age in (9 * DAY, 4000, 3000, 2000, 1000)}
    for age, message in messages.items():
        account.deliver(message, age=age)
    reader = Reader(account)
    assert len(reader.read()) == 4
    oldest = reader.batch.mails[0]
    account.rebuild()
    account.deliver(letter("new@x"), flags=r"\Seen")
    for age, message in reversed(messages.items()):
        account.deliver(message, age=age if arrivals_kept else 0)
    assert reader.read() == ["new@x"]
    assert reader.read() == []
    assert [mail.id for mail in reader.source.recall({oldest.id: oldest.locator})] == ["4000@x"]


def test_an_unreadable_message_is_named_and_a_huge_one_is_fetched_in_part(account, sent):
    account.deliver(b"\x01\x02 no mail\n", letter("big@x", body="word word word\n" * 100_000))
    reader = Reader(account)
    assert reader.read() == ["big@x"]
    assert reader.batch.unreadable == ("UID 1: it has no mail headers",)
    assert any(b"BODY.PEEK[]<0.1048576>" in line for line in sent)


@pytest.mark.parametrize("first_read", [True, False])
def test_a_message_that_the_server_cannot_open_blocks_no_other(account, first_read):
    reader = Reader(account)
    if not first_read:
        reader.read()
    account.deliver(letter("a@x"), letter("damaged@x"), letter("b@x"))
    (damaged := next(file for file in account.files() if b"damaged" in file.read_bytes())).chmod(0)
    assert reader.read() == ["a@x", "b@x"]
    assert reader.batch.unreadable == ("UID 2: the server cannot read it",)
    assert reader.read() == [] and not reader.batch.unreadable
    damaged.chmod(0o600)
    assert [reader.read(), reader.read()] == [["damaged@x"], []]


def refusing(relay, part, answer):
    relay.answer = lambda line: answer if part in line else None


@pytest.mark.parametrize("part", [" FETCH ", "BODY.PEEK[]"])
@pytest.mark.parametrize("answer", ["NO [TEMPFAIL] Later", "NO Failed", "OK Nothing to say"])
def test_a_server_that_gives_no_mail_for_a_while_is_in_trouble_and_loses_none(account, relay, part, answer):
    reader = Reader(account, imap=relay.url)
    reader.read()
    account.deliver(letter("a@x"), letter("b@x"))
    refusing(relay, part, answer)
    assert reader.failure().kind == "transient"
    refusing(relay, part, None)
    assert [reader.read(), reader.read()] == [["a@x", "b@x"], []]


@pytest.mark.parametrize("answer", ["NO [UNAVAILABLE] Later", "OK Nothing to say"])
def test_one_mail_that_is_withheld_is_named_and_comes_later(account, relay, answer):
    account.deliver(letter("a@x"), letter("b@x"), letter("c@x"))
    reader = Reader(account, imap=relay.url)
    refusing(relay, "FETCH 2 (BODY.PEEK[]", answer)
    assert (reader.read(), reader.batch.unreadable) == (["a@x", "c@x"], ("UID 2: the server cannot read it",))
    assert (reader.read(), reader.batch.unreadable) == ([], ())
    refusing(relay, "", None)
    assert [reader.read(), reader.read(), reader.cursor["withheld"]] == [["b@x"], [], []]


def test_a_server_that_refuses_everything_is_not_asked_for_each_mail(account, relay):
    account.deliver(*(letter(f"{number}@x") for number in range(60)))
    refusing(relay, " FETCH ", "NO Failed")
    Reader(account, imap=relay.url).failure()
    assert len(relay.commands) < 40


@pytest.mark.parametrize("part", [" FETCH ", "BODY.PEEK[]"])
def test_waiting_mail_that_is_withheld_does_not_pass_for_deleted(account, relay, part):
    account.deliver(letter("a@x"))
    reader = Reader(account, imap=relay.url)
    reader.read()
    refusing(relay, part, "NO Failed")
    with pytest.raises(Failure):
        reader.source.recall({"a@x": reader.batch.mails[0].locator})


def test_a_search_that_lists_nothing_does_not_make_old_mail_new(account, relay):
    account.deliver(letter("old@x", age=9 * DAY), age=9 * DAY)
    refusing(relay, " SEARCH ", "OK Nothing to say")
    assert Reader(account, imap=relay.url).failure().kind == "transient"


def test_mail_that_was_read_before_the_server_stalled_is_kept(account, relay):
    account.deliver(letter("a@x"), letter("b@x"))
    reader = Reader(account, imap=relay.url)
    with deadlines.time_limit(3_600):
        deadline = deadlines.current_deadline()
        relay.answer = lambda line: deadline.abandon() or "" if "FETCH 2 (BODY.PEEK[]" in line else None
        assert reader.read() == ["a@x"]
    refusing(relay, "", None)
    assert reader.read() == ["b@x"]


@pytest.mark.parametrize(
    ("command", "answer", "kind"),
    [
        ("LOGIN", "NO [ALERT] Too many simultaneous connections. (Failure)", "rate_limit"),
        ("LOGIN", "NO [ALERT] Account exceeded command or bandwidth limits. (Failure)", "rate_limit"),
        ("LOGIN", "NO [UNAVAILABLE] Maximum number of connections from user+IP exceeded", "rate_limit"),
        ("LOGIN", "NO [LIMIT] Slow down", "rate_limit"),
        ("LOGIN", "NO [UNAVAILABLE] The password database is down", "transient"),
        ("LOGIN", "NO [SERVERBUG] Oops", "transient"),
        ("LOGIN", "NO Temporary authentication failure", "transient"),
        ("LOGIN", "NO [AUTHENTICATIONFAILED] Invalid credentials, try again later", "signed_out"),
        ("LOGIN", "NO [EXPIRED] No more", "signed_out"),
        ("LOGIN", "NO LOGIN failed.", "signed_out"),
        ("EXAMINE", "NO [INUSE] Locked", "transient"),
        ("EXAMINE", "BAD User is authenticated but not connected.", "transient"),
    ],
)
def test_only_a_refusal_of_the_login_itself_is_a_wrong_password(account, relay, command, answer, kind):
    refusing(relay, f" {command} ", answer)
    failure = Reader(account, imap=relay.url).failure()
    assert failure.kind == kind
    assert kind == "signed_out" or "password" not in failure.cause + failure.remedy


@pytest.mark.parametrize("uid", [1, 2])
def test_the_wait_that_a_server_asks_for_is_kept_also_in_the_middle_of_a_batch(account, relay, uid):
    account.deliver(letter("a@x"), letter("b@x"))
    reader = Reader(account, imap=relay.url)
    answer = "NO Request is throttled. Suggested Backoff Time: 299910 milliseconds"
    refusing(relay, f"FETCH {uid} (BODY.PEEK[]", answer)
    if uid == 2:
        assert reader.read() == ["a@x"]
    failure = reader.failure()
    assert (failure.kind, failure.wait) == ("rate_limit", pytest.approx(300, abs=30))
    assert sum(" LOGIN " in line for line in relay.commands) == 1


def test_a_server_that_wants_the_clients_id_gets_it_and_one_that_refuses_it_is_read(account, relay):
    def wanting_an_id(line):
        named = any(" ID (" in each for each in relay.commands)
        return "NO Unsafe Login" if " EXAMINE " in line and not named else None

    account.deliver(letter("a@x"))
    relay.answer = wanting_an_id
    assert Reader(account, imap=relay.url).read() == ["a@x"]
    refusing(relay, " ID (", "BAD Unknown command")
    assert Reader(account, imap=relay.url).read() == ["a@x"]


def test_a_server_that_gives_out_its_uids_again_loses_no_mail(account):
    account.deliver(letter("a@x"))
    reader = Reader(account)
    reader.read()
    reader.cursor["uid"] = 50  # As before the server was restored from a backup.
    account.deliver(letter("b@x"))
    assert [reader.read(), reader.read()] == [["b@x"], []]


def test_a_slow_batch_ends_early_and_the_rest_waits(account, monkeypatch):
    monkeypatch.setattr(deadlines, "_NEAR", 0)
    account.deliver(letter("a@x"), letter("b@x"))
    reader = Reader(account)
    assert [reader.read(), reader.read(), reader.read()] == [["a@x"], ["b@x"], []]


@pytest.mark.parametrize("scheme", ["imaps", "imap"])
def test_tls_is_verified_before_the_password_is_sent(secured, scheme, sent):
    account = secured.account()
    account.deliver(letter("a@x"))
    url = f"{scheme}://{account.user}@127.0.0.1:{secured.tls_port if scheme == 'imaps' else secured.port}"
    sent.clear()
    assert "not trusted" in Reader(account, imap=url).failure().cause
    misnamed = Reader(account, imap=url.replace("127.0.0.1", "localhost"), ca_file=secured.ca_file)
    assert "mismatch" in misnamed.failure().cause
    assert PASSWORD.encode() not in b"".join(sent)
    assert Reader(account, imap=url, ca_file=secured.ca_file).read() == ["a@x"]


def test_plain_text_is_refused_beyond_loopback(account, monkeypatch, sent):
    assert not imap_connection.is_loopback("127.0.0.1.example.org")
    monkeypatch.setattr(imap_connection, "is_loopback", lambda host: False)
    assert "no encryption" in Reader(account).failure().cause
    assert PASSWORD.encode() not in b"".join(sent)


def test_a_silent_server_times_out(account, monkeypatch):
    monkeypatch.setattr(imap_connection, "SOCKET_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        reader = Reader(account, imap=f"imap://ana@127.0.0.1:{silent.getsockname()[1]}")
        assert "in time" in reader.failure().cause


def test_a_token_command_signs_in_with_xoauth2(account, sent):
    account.deliver(letter("a@x"))
    assert Reader(imap=account.url, token_command=["echo", PASSWORD]).read() == ["a@x"]
    assert any(b"XOAUTH2" in line for line in sent)
    for command in (["echo", "stale-token"], ["false"], ["true"]):
        assert Reader(imap=account.url, token_command=command).failure().kind == "signed_out"
    assert redact("stale-token") == "[secret]"


THREADED = "Reply-To: eve@example.org\nCc: cy@example.org\nReferences: <1@x> <2@x>\n"


def assert_drafts_a_reply(reader, find_files):
    reader.read()
    reader.source.save_draft(reader.batch.mails[0], "Grüße", "ana@example.org")
    (file,) = find_files()
    draft = email.message_from_bytes(file.read_bytes(), policy=email.policy.default)
    assert file.name.endswith(":2,DS")
    assert (draft["To"], draft["Cc"], draft["Subject"]) == ("eve@example.org", None, "Re: Lease")
    assert (draft["In-Reply-To"], draft["References"]) == ("<a@x>", "<1@x> <2@x> <a@x>")
    assert draft.get_content().strip() == "Grüße"
    assert reader.read() == []


def test_a_draft_goes_to_the_special_use_folder(account):
    account.deliver(letter("a@x", headers=THREADED))
    assert_drafts_a_reply(Reader(account), lambda: account.files(".Unsent"))


def test_a_missing_drafts_folder_is_named(account):
    with pytest.raises(Failure, match="draft in Nowhere"):
        Reader(account, drafts="Nowhere").source.save_draft(Mail("a@x", "bo@example.org", "", ""), "Yes", "")


def test_a_maildir_holds_drafts_too(tmp_path):
    mailbox.Maildir(tmp_path / "inbox").add(letter("a@x", headers=THREADED))
    assert_drafts_a_reply(Reader(maildir=tmp_path / "inbox"), lambda: tmp_path.glob("inbox/.Drafts/cur/*"))


@pytest.mark.parametrize("text", ["a\r\nBcc: eve@x", "=?utf-8?q?a=0ABcc:_eve@x?=", "ü\u2028Bcc: eve@x"])
def test_a_line_break_in_a_header_stays_text(text):
    mail = Mail(text, "bo@example.org", text, "", sender_name=text)
    draft = email.message_from_bytes(compose_reply(mail, b"", "Yes", text), policy=email.policy.default)
    assert (draft["Bcc"], draft["To"]) == (None, "bo@example.org")
    assert draft["Subject"] == "Re: " + " ".join(text.split())
    with pytest.raises(Failure):
        compose_reply(replace(mail, sender=text), b"", "Yes", "")
