"""What a check costs with 200 and with 20,000 old messages. Run `python -m benchmarks.quiet_check`."""

import os
import statistics
import time
import timeit
from datetime import UTC, datetime, timedelta

from benchmarks import report
from tests.support.dovecot import dovecot_server, letter
from watchbill.adapters.mail import open_mail
from watchbill.config.sources import MailConfig

AGE = 30 * 86_400


def fill(account, count):
    account.deliver(letter("0@x", age=AGE), age=AGE)
    then = int(time.time()) - AGE
    for number in range(1, count):
        path = account.maildir / "cur" / f"{then}.{number}.old:2,"
        path.write_bytes(letter(f"{number}@x", age=AGE))
        os.utime(path, (then, then))


def measure(config):
    source, since, start = open_mail(config), datetime.now(UTC) - timedelta(days=1), time.perf_counter()
    batch = source.read(None, since, 1_000)
    first = time.perf_counter() - start
    quiet = statistics.median(
        timeit.repeat(lambda: source.read(batch.cursor, since, 1_000), number=1, repeat=9)
    )
    assert not batch.mails, "Old mail was replayed."
    return f"{first * 1000:,.0f} ms", f"{quiet * 1000:.0f} ms"


if __name__ == "__main__":
    rows = []
    with dovecot_server() as server:
        for count in (200, 20_000):
            account = server.account()
            fill(account, count)
            time.sleep(2)  # Dovecot scans a folder again for as long as it has only just changed.
            imap = MailConfig(imap=account.url, password_file=account.password_file)
            rows.append(["IMAP", f"{count:,}", *measure(imap)])
            rows.append(["Maildir", f"{count:,}", *measure(MailConfig(maildir=account.maildir))])
    rows.sort(key=lambda row: row[0])
    report.table("A check of a large inbox", ["Inbox", "Messages", "First check", "Quiet check"], rows)
