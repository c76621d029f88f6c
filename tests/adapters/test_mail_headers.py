import pytest

from watchbill.adapters.mail.parsing import MAX_REFERENCES, parse_mail

EXCHANGE = "X-Auto-Response-Suppress: All"
GROUP = "List-Id: <team.example.com>\nList-Post: <mailto:team@example.com>\nPrecedence: list"


def mail_with(headers):
    return parse_mail(f"{headers}\nFrom: bo@example.org\nSubject: Lease\n\nHello".encode())


def test_the_reply_address_is_the_first_in_reply_to():
    assert mail_with("Reply-To: Desk <Desk@Example.org>, b@example.org").reply_to == "desk@example.org"


@pytest.mark.parametrize(
    ("headers", "ids"),
    [
        ("References: <a@x>\n <b@x>\nIn-Reply-To: <b@x>", ("a@x", "b@x")),
        ("References: <a@x>,<b@x>\nIn-Reply-To: Ana's message <c@x>", ("a@x", "b@x", "c@x")),
        ("In-Reply-To: a@x", ("a@x",)),
        ("References: <>", ()),
    ],
)
def test_references_are_listed_once_and_oldest_first(headers, ids):
    assert mail_with(headers).references == ids


def test_a_long_thread_keeps_its_first_and_its_latest_references():
    ids = [f"{number}@example.org" for number in range(2_000)]
    mail = mail_with("References: " + "\n ".join(f"<{it}>" for it in ids))
    assert mail.references == (ids[0], *ids[1 - MAX_REFERENCES :])


@pytest.mark.parametrize(
    "headers",
    [
        "Auto-Submitted: auto-replied (vacation)",
        "X-Autoreply: yes",
        "Precedence: auto_reply",
        "Subject: Automatic reply: Lease",
        "Subject: =?utf-8?q?R=C3=A9ponse_automatique=C2=A0=3A_Bail?=",
        f"Subject: Out of Office: Lease\n{EXCHANGE}",
        f"{EXCHANGE}\nX-MS-Exchange-Inbox-Rules-Loop: bo@example.org\nIn-Reply-To: <a@x>",
        "Content-Type: multipart/report; report-type=delivery-status",
        "From: MAILER-DAEMON@example.org",
    ],
)
def test_an_away_note_or_a_bounce_is_an_auto_reply(headers):
    mail = mail_with(headers)
    assert mail.auto_reply and mail.automated


@pytest.mark.parametrize(
    "headers",
    [
        "Auto-Submitted: auto-generated",
        "Subject: Re: Automatic reply: Lease",
        "Subject: Out of office: can you cover for me?",
        "X-MS-Exchange-Inbox-Rules-Loop: ana@example.com\nIn-Reply-To: <a@x>",
        EXCHANGE,
    ],
)
def test_other_mail_is_no_auto_reply(headers):
    assert not mail_with(headers).auto_reply


@pytest.mark.parametrize(
    ("headers", "discussion"),
    [
        (GROUP, True),
        ("Mailing-list: list team@example.com; contact owners@example.com", True),
        ("List-Id: <news.example.com>\nList-Post: NO", False),
        ("List-Unsubscribe: <mailto:leave@example.com>", False),
        (f"{GROUP}\nAuto-Submitted: auto-generated", False),
        (f"{GROUP}\nFrom: notifications@example.com", False),
        (f"{GROUP}\nSubject: Automatic reply: Rota", False),
    ],
)
def test_a_list_where_a_person_writes_is_told_from_bulk_mail(headers, discussion):
    mail = mail_with(headers)
    assert (mail.automated, mail.discussion) == (True, discussion)
