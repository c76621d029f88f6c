"""The brief follows a real IMAP server."""

import time

import pytest

from tests.support.cli import watchbill
from tests.support.dovecot import dovecot_server, letter

WEEK = 7 * 86_400


@pytest.fixture
def account():
    with dovecot_server() as server:
        yield server.account()


def test_the_brief_follows_flags_and_the_sent_folder(tmp_path, account):
    account.deliver(letter("flagged@x"), letter("replied@x"), letter("open@x"))
    (tmp_path / "watchbill.toml").write_text(
        f'me = ["ana@example.org"]\n[mail.work]\nimap = "{account.url}"\n'
        f'password_file = "{account.password_file}"'
    )

    def send(client, id, age=0, **keys):
        own = letter(id, age=age, **keys).replace(b"Bo <bo@", b"Ana <ana@").replace(b"To: ana@", b"To: bo@")
        assert client.append("Sent", None, time.time() - age, own)[0] == "OK"

    def after_a_check():
        assert watchbill(tmp_path, "tick").code == 0
        brief = watchbill(tmp_path, "brief", "--json").json()
        return [sorted(row["item"] for row in brief[section]) for section in ("needs_you", "waiting")]

    with account.client() as client:
        client.create("Sent")
        send(client, "own@x", WEEK)
        assert after_a_check() == [["flagged@x", "open@x", "replied@x"], ["own@x"]]
        send(client, "reply@x", headers="In-Reply-To: <replied@x>\n", body="Signed.")
        client.select()
        client.store("1", "+FLAGS", r"\Answered")
    assert after_a_check() == [["open@x"], ["own@x"]]
