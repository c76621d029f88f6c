"""Has the real service fill a home, for a format's fixture. A fixture that was released is never made again.

python -m tests.compatibility.make_stored_home fixtures/stored/format-2
"""

import shutil
import sys
import tempfile
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

from tests.support.cli import eventually, serving, watchbill
from tests.support.model_server import ModelServer, calls, fails, says

MODEL_URL = "http://127.0.0.1:11434/v1"
"""In the stored config. A test puts its own server's address in its place."""
CONFIG = """\
timezone = "Europe/Berlin"
me = ["ana@example.com"]
ingest_gate = "builtin"

[models]
small = {{ model = "small", base_url = "{url}" }}
spare = {{ model = "spare", base_url = "{url}" }}

[mail]
personal = {{ maildir = "inbox" }}
shop = {{ mbox = "shop.mbox" }}

[tools.send]
call = "desk:send"

[bots]
sorter = {{ assistant = true }}
boss = {{ chief = true, model = "small" }}
clerk = {{ model = "small", tools = ["send"] }}

[routines]
hourly = {{ every = "1h", command = ["echo", "An hour has passed."] }}
resting = {{ cron = "0 * * * *", command = ["echo", "It is paused."] }}
errand = {{ on = "errand", bot = "clerk", prompt = "Send the invoice.", grant = "review" }}
doomed = {{ on = "doom", bot = "clerk", prompt = "Fail." }}
lunch = {{ on = "hunger", bot = "clerk", workflow = "lunch.yaml", grant = "question" }}
"""
DESK = '''\
from pathlib import Path


def send(text: str) -> str:
    """Send a text."""
    with Path(__file__).with_name("sent.txt").open("a") as file:
        print(text, file=file)
    return "Sent."
'''
LUNCH = """\
name: lunch
states:
  asking:
    initial: true
    invoke: {type: ask, id: place, content: "Where shall we eat?"}
    transitions:
      - {event: answered, target: telling}
      - {event: denied, target: end}
  telling:
    invoke: {type: notify, content: "Lunch with {trigger.guest} is at {place}."}
    transitions:
      - {event: done, target: end}
  end: {final: true}
"""


def mail(name, sent):
    return (
        f"From: {name}@example.org\nTo: ana@example.com\nSubject: Contract of {name}\n"
        f"Date: {format_datetime(sent)}\nMessage-ID: <{name}@example.org>\n\nCan you sign it?\n"
    )


def mbox_entry(name, sent):
    return f"From {name}@example.org {sent.ctime()}\n{mail(name, sent)}\n"


def reply(request):
    said = request.body["messages"][-1]["content"]
    if said.endswith("Fail."):
        return fails(400, message="This request is bad.")
    return calls("send", text="Invoice 7") if "Send the invoice." in said else says("Done.")


def fill(home, url):
    now = datetime.now(UTC)
    for folder in ("new", "cur", "tmp"):
        (home / "inbox" / folder).mkdir(parents=True)
    files = {"watchbill.toml": CONFIG.format(url=url), "desk.py": DESK, "lunch.yaml": LUNCH}
    files |= {"inbox/new/1": mail("lee", now), "inbox/new/2": mail("kim", now)}
    for name, text in (files | {"shop.mbox": mbox_entry("max", now)}).items():
        (home / name).write_text(text)
    with serving(home):
        eventually(lambda: watchbill(home, "run", "watch").code == 0)
        do(home, "run", "hourly")
        do(home, "pause", "resting")
        do(home, "add", "stored", "every=2h", "bot=clerk", "prompt=Stretch.")
        do(home, "dismiss", "kim@example.org")
        do(home, "ask", "clerk", "My desk is by the window.")
        assert watchbill(home, "run", "doomed").code == 1
        eventually(lambda: not do(home, "status")["runs"] and do(home, "incidents"))
        shutil.copytree(home, home.with_name("mover"), ignore=shutil.ignore_patterns("service.json"))
        do(home, "emit", "errand")
        do(home, "emit", "hunger", "--data", '{"guest": "Lee"}')
        eventually(lambda: len(do(home, "status")["approvals"]) == 2)
    do(home, "pause", "stored")  # So that the log holds commits after the checkpoint.
    do(home, "resume", "stored")
    do(home, "token", "add", "sample")  # The token itself is dropped here.


def do(home, *arguments):
    return watchbill(home, *arguments, "--json").json()


def make(target):
    with tempfile.TemporaryDirectory() as folder, ModelServer(reply) as model:
        home = Path(folder, "home")
        fill(home, model.url)
        (home / "watchbill.toml").write_text(CONFIG.format(url=MODEL_URL))
        private = shutil.ignore_patterns("token", "*lock", "__pycache__")
        shutil.copytree(home, target / "home", ignore=private)
        do(home, "backup", target / "home.backup")
        # A home with a parked run cannot move, so this is from a copy made just before.
        do(home.with_name("mover"), "move", "--export", target / "home.move")


if __name__ == "__main__":
    make(Path(sys.argv[1]))
