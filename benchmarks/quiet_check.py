"""What a check and a search cost in small and large mailboxes. Run `python -m benchmarks.quiet_check`."""

import os
import statistics
import time
import timeit
from datetime import UTC, datetime, timedelta

from benchmarks import report
from tests.support.dovecot import dovecot_server, letter
from watchbill.adapters.mail import open_mail
from watchbill.config.sources import MailConfig
from watchbill.values import MailQuery

AGE = 30 * 86_400
FOLLOWED = 30
TEXT = "Here are the minutes of our last meeting, with the figures that you asked for.\n" * 25


def fill(account, count):
    """A Maildir that Dovecot serves, and the same mail as mbox files. Returns the inbox among those."""
    with account.client() as client:
        client.create("Sent")
    then, files = int(time.time()) - AGE, account.maildir / "files"
    files.mkdir()
    for folder, name, size in (("", "Inbox", count), (".Sent", "Sent", count // 4)):
        with (files / name).open("wb") as mbox:
            for number in range(size):
                raw = letter(f"{number}{folder}@x", age=AGE, body=f"{TEXT}Order {name}-{number}.")
                path = account.maildir / folder / "cur" / f"{then}.{number}.old:2,"
                path.write_bytes(raw)
                os.utime(path, (then, then))
                mbox.write(f"From - {time.asctime(time.gmtime(then))}\n".encode() + raw + b"\n")
    recent = [letter(f"new{number}@x") for number in range(FOLLOWED)]
    account.deliver(*recent)
    with (files / "Inbox").open("ab") as mbox:
        mbox.writelines(f"From - {time.asctime(time.gmtime())}\n".encode() + raw + b"\n" for raw in recent)
    return files / "Inbox"


def timed(work):
    start = time.perf_counter()
    return work(), f"{(time.perf_counter() - start) * 1000:,.0f} ms"


def measure(config):
    source, now = open_mail(config), datetime.now(UTC)
    since, fortnight = now - timedelta(days=1), now - timedelta(days=14)

    def check(followed, cursor, sent_cursor):
        with source.connected() as visit:
            assert len(visit.answered(followed)) == len(followed), "Mail seemed to have left."
            return visit.read(cursor, since, 1_000), visit.read_sent(sent_cursor, fortnight, 1_000)

    (batch, sent), first = timed(lambda: check({}, None, None))
    assert (len(batch.mails), len(sent.mails)) == (FOLLOWED, 0), "Old mail was replayed."
    followed = {mail.id: mail.locator for mail in batch.mails}
    works = (
        lambda: source.read(batch.cursor, since, 1_000),
        lambda: check(followed, batch.cursor, sent.cursor),
    )
    # In turns, so that both meet the same load.
    rounds = [[timeit.timeit(work, number=1) for work in works] for _ in range(9)]
    quiet = [f"{statistics.median(times) * 1000:.0f} ms" for times in zip(*rounds, strict=True)]
    rare, rare_time = timed(lambda: source.search(MailQuery(("sent-7.",)), 20))
    common, common_time = timed(lambda: source.search(MailQuery(("minutes",)), 20))
    assert (len(rare), len(common)) == (1, 20), "A search missed mail."
    return first, *quiet, rare_time, common_time


if __name__ == "__main__":
    rows = []
    with dovecot_server() as server:
        for count in (200, 20_000):
            account = server.account()
            mbox = fill(account, count)
            time.sleep(2)  # Dovecot scans a folder again for as long as it has only just changed.
            imap = MailConfig(imap=account.url, password_file=account.password_file)
            rows.append(["IMAP", f"{count:,}", *measure(imap)])
            rows.append(["Maildir", f"{count:,}", *measure(MailConfig(maildir=account.maildir))])
            rows.append(["mbox", f"{count:,}", *measure(MailConfig(mbox=mbox))])
    rows.sort(key=lambda row: row[0])
    columns = [
        "Inbox",
        "Messages",
        "First check",
        "New mail alone",
        "Quiet check",
        "Rare word",
        "Common word",
    ]
    report.table("A check of a large inbox", columns, rows)
