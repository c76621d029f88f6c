"""Memory and processor time of the real service while nothing happens. Linux only.

Run `python -m benchmarks.idle`. Its 310 seconds take in one quiet check of the default watch.
It exits with 1 if a target is missed.
"""

import argparse
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from benchmarks import report
from tests.support.cli import eventually, serving, watchbill
from tests.support.model_server import ModelServer, says
from watchbill.cli.samples import ADDRESS, write_samples
from watchbill.service.page import sign_in_url
from watchbill.service.tokens import Tokens

MAX_MB, MAX_PERCENT = 90, 0.5
CONFIG = f"""
timezone = "UTC"
me = ["{ADDRESS}"]
mail.inbox.maildir = "inbox"
calendars.work.ics = "calendar.ics"
routines.backup = {{ cron = "0 3 * * *", command = ["true"] }}
routines.sync = {{ every = "1h", command = ["true"] }}
routines.deployed = {{ on = "deploy", command = ["true"] }}
limits.boot_delay = "0s"
"""
CONNECTED = """
models.small = {{ model = "tiny", base_url = "{model}" }}
channels.phone.url = "ntfy://{push}/topic?mode=private"
routines.ask = {{ on = "ask", prompt = "Say hello." }}
"""


def warm_up(home):
    """A service that has read no source and run nothing has not yet loaded what an idle one keeps."""
    while not any(each["kind"] == "watch" for each in watchbill(home, "status", "--json").json()["routines"]):
        time.sleep(0.5)
    assert {check["source"] for check in watchbill(home, "tick", "--json").json()["checks"]} >= {
        "inbox",
        "work",
    }
    watchbill(home, "run", "sync", "--json").json()
    assert watchbill(home, "brief", "--json").json()["your_day"]


def use_everything(home, service):
    assert watchbill(home, "run", "ask", "--json").json()["result"]["outcome"] == "notify"
    eventually(lambda: not watchbill(home, "status", "--json").json()["deliveries"])
    headers = {"Authorization": f"Bearer {service.token}"}
    with httpx.Client(headers=headers, follow_redirects=True, trust_env=False) as client:
        client.get(sign_in_url(service.url, Tokens(home))).raise_for_status()
        client.get(f"{service.url}/metrics").raise_for_status()


@contextmanager
def idle_service(connected):
    with (
        tempfile.TemporaryDirectory() as folder,
        ModelServer(says("Hello.")) as model,
        ModelServer(says("")) as push,
    ):
        home = Path(folder)
        write_samples(home, datetime.now(UTC), UTC)
        more = CONNECTED.format(model=model.url, push=urlsplit(push.url).netloc) if connected else ""
        (home / "watchbill.toml").write_text(CONFIG + more)
        with serving(home) as service:
            warm_up(home)
            if connected:
                use_everything(home, service)
                assert model.requests and any("Hello." in each.body["message"] for each in push.requests)
            yield service.pid
            children = Path(f"/proc/{service.pid}/task").glob("*/children")
            assert not any(each.read_text() for each in children), "A child process holds memory too."


def main(seconds):
    rows, met = [], True
    with idle_service(connected=False) as plain, idle_service(connected=True) as connected:
        time.sleep(2)
        before, start = {pid: report.processor_seconds(pid) for pid in (plain, connected)}, time.monotonic()
        time.sleep(seconds)
        for name, pid in (("Plain", plain), ("Connected", connected)):
            percent = 100 * (report.processor_seconds(pid) - before[pid]) / (time.monotonic() - start)
            resident, peak = report.megabytes(pid), report.megabytes(pid, "VmHWM")
            rows.append([name, f"{resident:.0f} MB", f"{peak:.0f} MB", f"{percent:.2f} %"])
            met &= resident < MAX_MB and percent < MAX_PERCENT
    report.table("The idle service", ["Home", "Resident", "Peak", "Of one core"], rows)
    print(f"\nBoth must stay under {MAX_MB} MB and {MAX_PERCENT} %: {'met' if met else '**MISSED**'}.")
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=310)
    sys.exit(not main(parser.parse_args().seconds))
