"""The page of one mail."""

from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from zoneinfo import ZoneInfo

from tests.support.cli import serving, watchbill
from tests.support.page import SCRIPT, Person

LINKS = {
    "https://bank.example@pay.example/a?b=1": "pay.example",
    "http://bаnk.example/": "xn--bnk-6cd.example",
    "https://real.example\\@bank.example/": "real.example",
}


def write_home(home, sent, padding):
    for folder in ("cur", "new", "tmp"):
        (home / "inbox" / folder).mkdir(parents=True)
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Cc"] = "Eve <eve@example.com>", "ana@example.com", "cy@example.com"
    mail["Subject"], mail["Message-ID"], mail["Date"] = "Lease", "<lease@example.com>", sent
    anchors = "".join(f"<p><a href='{it}'>&lt;i&gt;bank</a>" for it in (*LINKS, "javascript:alert(1)"))
    mail.set_content(f"<p>Could you sign the lease today?{anchors}<p>{padding}", subtype="html")
    mail.add_attachment(b"x", "application", "pdf", filename=f"{SCRIPT}\u202efdp.exe")
    (home / "inbox" / "new" / "1").write_bytes(bytes(mail))
    (home / "watchbill.toml").write_text(
        'timezone = "Asia/Tokyo"\nme = ["ana@example.com"]\nmail.inbox.maildir = "inbox"'
    )


def test_a_mail_shows_its_date_recipients_attachments_real_hosts_and_that_it_is_cut(tmp_path):
    sent = datetime.now(UTC) - timedelta(hours=1)
    write_home(tmp_path, sent, "More words. " * 2_000)
    watchbill(tmp_path, "tick")
    with serving(tmp_path) as service, Person(service.url) as owner:
        owner.sign_in(service.token)
        watchbill(tmp_path, "tick")
        page = owner.open("/mail?item=lease@example.com")
    date = f"{sent.astimezone(ZoneInfo('Asia/Tokyo')):%Y %H:%M}"
    for shown in (date, "ana@example.com", "cy@example.com", f"{SCRIPT}<U+202E>fdp.exe", "<i>bank", "is cut"):
        assert shown in page.text
    assert [link for link in page.links if link[0] != "/"] == list(LINKS)
    assert all(f">{host}</a>" in page.response.text for host in LINKS.values())
