"""What earlier versions stored still opens and goes on. What later ones store is refused."""

import asyncio
import gzip
import json
import shutil
import sys
from datetime import datetime
from pathlib import Path

import pytest

from tests.compatibility.make_stored_home import MODEL_URL, mail, mbox_entry
from tests.support.cli import serving, watchbill
from tests.support.driving import Clock, catch_up, driving
from tests.support.model_server import ModelServer, says
from watchbill.service.operations import Operations
from watchbill.store.archive import read_archive
from watchbill.store.local import LocalStore
from watchbill.store.migrations import current_format

STORED = Path(__file__).parents[2] / "fixtures" / "stored"
MAIL = {"lee@example.org", "max@example.org"}
"""That of kim@example.org was dismissed."""


@pytest.fixture(params=range(1, current_format() + 1), ids="format-{}".format)
def stored(request):
    return STORED / f"format-{request.param}"


@pytest.fixture
def model():
    with ModelServer(says("Done.")) as server:
        yield server


@pytest.fixture
def home(stored, model, tmp_path):
    home = shutil.copytree(stored / "home", tmp_path / "home")
    for folder in ("cur", "tmp"):  # Git keeps no empty folder.
        (home / "inbox" / folder).mkdir(exist_ok=True)
    config = home / "watchbill.toml"
    config.write_text(config.read_text().replace(MODEL_URL, model.url))
    sys.modules.pop("desk", None)  # Each copy of the home has its own.
    yield home
    sys.modules.pop("desk", None)


@pytest.fixture
def clock(stored):
    """It starts where the home stopped, so today's date has no part."""
    clock = Clock()
    clock.now = datetime.fromisoformat(next(LocalStore(stored / "home", write=False).journal())["at"])
    clock.move(minutes=1)
    return clock


def drive(home, clock, act):
    async def main():
        async with driving(home, clock, "tick") as driver:
            await catch_up(driver)
            return await act(Operations(driver))

    return asyncio.run(main())


def forget(home):
    (home / "state.json").unlink()
    for folder in ("commits", "journal", "history", "threads"):
        shutil.rmtree(home / folder, ignore_errors=True)  # Format 1 has no commits.


async def shown(operations):
    return sorted(row["item"] for row in (await operations.brief())["important"])


async def has_routines_and_mail(operations):
    states = {it["id"]: it["state"] for it in await operations.routines()}
    assert (states["hourly"], states["stored"], states["resting"]) == ("idle", "idle", "paused")
    assert await shown(operations) == sorted(MAIL)
    assert (await operations.thread("chat-clerk"))[-1]["text"] == "Done."


def test_a_stored_home_opens_whole(home, clock):
    async def look(operations):
        await has_routines_and_mail(operations)
        assert {"hourly", "doomed"} <= {it["routine"] for it in await operations.runs() if "routine" in it}
        [incident] = await operations.incidents()
        assert (incident["routine"], incident["to"]) == ("doomed", "boss")
        assert "That was reported to boss." in json.dumps(await operations.why("doomed"))

    before = list(LocalStore(home, write=False).journal())
    drive(home, clock, look)
    assert list(LocalStore(home, write=False).journal())[-len(before) :] == before
    assert [it["name"] for it in watchbill(home, "token", "list", "--json").json()] == ["sample"]


@pytest.mark.parametrize("restored", [False, True], ids=["home", "backup"])
def test_its_parked_call_and_its_workflow_go_on(stored, home, clock, model, restored):
    async def decide(operations):
        await has_routines_and_mail(operations)
        refs = {it["routine"]: it["ref"] for it in await operations.approvals()}
        assert (await operations.approve(refs["errand"], wait=True))["result"]["outcome"] == "act"
        effects = []
        with operations.driver.listening(lambda tick: effects.extend(tick.effects)):
            await operations.answer(refs["lunch"], "the canteen", wait=True)
            await operations.driver.settle()
        assert (await operations.status())["runs"] == []
        assert repr(effects).count("Lunch with Lee is at the canteen.") == 1

    if restored:
        forget(home)
        assert watchbill(home, "restore", stored / "home.backup").code == 0
    drive(home, clock, decide)
    assert (home / "sent.txt").read_text() == "Invoice 7\n"
    assert "Send the invoice." in json.dumps(model.requests[-1].body)


def test_its_schedules_and_its_mail_go_on(home, clock):
    async def look(operations):
        counts = {name: len(await operations.runs(name)) for name in ("hourly", "stored", "resting")}
        assert counts == {"hourly": 2, "stored": 1, "resting": 0}
        assert await shown(operations) == sorted(MAIL | {"eva@example.org", "ben@example.org"})

    clock.move(hours=2)
    (home / "inbox/new/3").write_text(mail("eva", clock.now))
    with (home / "shop.mbox").open("a") as mbox:
        mbox.write(mbox_entry("ben", clock.now))
    drive(home, clock, look)


def test_its_move_arrives(stored, home, clock):
    async def main():
        async with driving(home, clock, "command") as driver:
            operations = Operations(driver)
            await operations.import_move(read_archive(stored / "home.move", "move"))
            # The archive names no destination.
            for routine in await operations.routines():
                if routine["paused_because"] == "arrived":
                    await operations.resume(routine["id"])
            await operations.run("watch", wait=True)
            await has_routines_and_mail(operations)

    forget(home)
    asyncio.run(main())


def make_newer(path, key="format"):
    """A newer format may have any shape besides its number."""
    if path.name == "state.json":
        path.write_text(json.dumps({"_store": {"header": {"format": 99}}, "routines": []}))
    elif path.suffix == ".json":
        path.write_text(json.dumps({key: 99}))
    else:
        path.write_bytes(gzip.compress(json.dumps({key: 99}).encode()))


@pytest.mark.parametrize(
    ("file", "key", "command"),
    [
        ("state.json", "format", "status"),
        ("state.json", "format", "tick"),
        ("tokens.json", "format", "token add ben"),
        ("service.json", "format", "status"),
        *(("a.backup", key, "restore {}") for key in ("format", "state_format")),
        *(("a.move", key, "move --import {}") for key in ("format", "state_format")),
        ("a.receipt", "format", "move --undo --receipt {}"),
    ],
)
def test_a_newer_file_is_refused_and_left_alone(home, file, key, command):
    make_newer(home / file, key)
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    code, _, error = watchbill(home, *(word.format(home / file) for word in command.split()))
    assert code and error.count("\n") == 1
    assert file in error and error.endswith("Upgrade Watchbill.\n")
    assert {path: path.read_bytes() for path in before} == before


def test_each_file_of_a_served_home_has_a_version(tmp_path):
    (tmp_path / "watchbill.toml").write_text('routines.hello = { on = "go", command = ["echo", "hello"] }')
    with serving(tmp_path):
        for command in (["run", "hello"], ["token", "add", "ben"]):
            assert watchbill(tmp_path, *command).code == 0
        files = {path.name: json.loads(path.read_bytes()) for path in tmp_path.glob("*.json")}
        others = {
            path.name for path in tmp_path.iterdir() if not path.name.endswith((".json", ".new", "lock"))
        }
    files["state.json"] = files["state.json"]["_store"]["header"]
    assert {name: content["format"] for name, content in files.items()} == {
        "state.json": current_format(),
        "service.json": 1,
        "tokens.json": 1,
    }
    # The folders' lines are read only through state.json, and share its format.
    assert others == {"watchbill.toml", "token", "commits", "journal", "history", "threads"}
