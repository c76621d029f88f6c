"""The commands, as an operator uses them, on real servers and a real worker."""

import asyncio
import base64
import json
import re
import threading
import time

import pytest
from temporalio.client import WorkflowExecutionStatus

from tests.fleet.outside import Outside
from tests.support.cli import eventually, watchbill
from tests.support.dovecot import dovecot, letter  # noqa: F401
from tests.support.model_server import HANG
from tests.support.postgres import KEY, PASSWORD, free_port
from tests.support.temporal import Worker
from watchbill.fleet import temporal as calls
from watchbill.fleet.overdue import wake_overdue_homes
from watchbill.fleet.workflow import HEARTBEAT_TIMEOUT, WAKES_PER_HISTORY

pytestmark = pytest.mark.fleet

DAILY = '[routines.job]\nevery = "24h"\nprompt = "Report."\n'


@pytest.fixture(scope="module")
def worker(temporal, tmp_path_factory):
    with Worker(tmp_path_factory.mktemp("worker") / "log", WORKERS_OWN="the-workers-key") as started:
        yield started


@pytest.fixture
def outside(worker, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Outside() as server:
        yield server


@pytest.fixture
def file(tmp_path):
    def write(text, name="hosted.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return name

    return write


def fleet(*words):
    return watchbill(None, "fleet", *words, "--json")


def id_of(database, name):
    return database.query("SELECT id FROM watchbill.homes WHERE name = %(name)s", name=name)[0][0]


def on_workflow(id, ask):
    async def asking():
        return await ask((await calls.connect()).get_workflow_handle(calls.workflow_id(id)))

    return asyncio.run(asking())


def test_a_home_is_added_commanded_looked_at_and_removed(outside, file, database):
    assert fleet("add", "ana", file(outside.config(DAILY))).json() == {"home": "fleet:ana"}
    assert "already" in fleet("add", "ana", "hosted.toml").stderr
    assert watchbill("fleet:ana", "run", "job", "--json").json()["result"]["text"] == "Report."
    assert watchbill("fleet:ana", "pause", "job").stdout == "job is paused.\n"
    assert watchbill("fleet:ana", "status", "--json").json()["routines"][0]["state"] == "paused"
    assert watchbill("fleet:ana", "why", "job").code == watchbill("fleet:ana", "brief").code == 0
    assert "ana" in [home["name"] for home in fleet("list").json()]

    id = id_of(database, "ana")
    assert "would be lost" in fleet("remove", "ana").stderr
    fleet("remove", "ana", "--force").json()
    assert watchbill("fleet:ana", "status").code == 2
    assert database.query("SELECT FROM watchbill.lines WHERE home = %(id)s", id=id) == []
    assert on_workflow(id, lambda it: it.describe()).status == WorkflowExecutionStatus.TERMINATED


def test_each_home_uses_its_own_secrets_and_none_of_the_workers(outside, file, worker, database):
    config = file(outside.config(DAILY, 'api_key_env = "WORKERS_OWN"'))
    for name in ("bea", "cy"):
        fleet("add", name, config, "--secrets", file(f'WORKERS_OWN = "{name}s-key"', "secrets.toml")).json()
        assert watchbill(f"fleet:{name}", "ask", "assistant", f"Private words of {name}.").code == 0
    fleet("add", "dee", config).json()
    assert "no secret WORKERS_OWN" in watchbill("fleet:dee", "run", "job").stdout
    assert [seen.key for seen in outside.prompts] == ["Bearer beas-key", "Bearer cys-key"]
    assert [run["text"] for run in watchbill("fleet:cy", "runs", "--json").json()] == ["Private words of cy."]

    history = on_workflow(id_of(database, "bea"), lambda it: it.fetch_history()).to_json()
    payloads = {base64.b64decode(data).decode() for data in re.findall(r'"data": "(.*?)"', history)}
    assert {value for value in map(json.loads, payloads) if not isinstance(value, float | None)} == {
        str(id_of(database, "bea"))
    }
    assert not re.search(f"Private|s-key|{PASSWORD}|{re.escape(KEY)}", worker.log.read_text())


def test_a_hosted_watch_reads_mail_with_its_own_password_and_the_brief_shows_it(outside, file, dovecot):  # noqa: F811
    account = dovecot.account()
    account.deliver(letter("lease@example.org"))
    config = f'me = "ana@example.org"\n[mail.inbox]\nimap = "{account.url}"\npassword_env = "MAIL"'
    secrets = f'MAIL = "{account.password_file.read_text().strip()}"'
    fleet("add", "mae", file(config), "--secrets", file(secrets, "secrets.toml")).json()
    eventually(lambda: "Lease" in watchbill("fleet:mae", "brief").stdout)
    brief = watchbill("fleet:mae", "brief", "--json").json()
    [row] = brief["important"]
    watchbill("fleet:mae", "dismiss", row["item"], "--json").json()
    assert "Lease" not in watchbill("fleet:mae", "brief").stdout


def test_an_update_is_checked_first_and_reaches_a_home_in_the_middle_of_a_run(outside, file):
    outside.on_prompt = lambda prompt, _: HANG if prompt == "Report." else None
    fleet("add", "eve", file(outside.config(DAILY + 'on = "go"').replace('every = "24h"', ""))).json()
    watchbill("fleet:eve", "emit", "go", "--json").json()
    eventually(lambda: outside.prompts)
    for keys, cause in [
        ('every = "1h"\ncommand = ["true"]', "may not do"),
        ('at = "2001-01-01 09:00"\nprompt = "x"', "passed"),
    ]:
        code, _, said = fleet("update", "eve", "--config", file(outside.config(f"[routines.new]\n{keys}")))
        assert code == 2 and cause in said
    fleet("update", "eve", "--config", file(outside.config(DAILY + DAILY.replace("job", "new")))).json()
    assert watchbill("fleet:eve", "pause", "new").code == 0
    assert watchbill("fleet:eve", "stop", "job").code == 0
    assert len(outside.prompts) == 1


def test_a_home_moves_in_and_out_and_takes_no_command_along_without_trust(outside, file, tmp_path):
    file(
        outside.config(DAILY + '[routines.disk]\nevery = "24h"\ncommand = ["echo", "hi"]'),
        "old/watchbill.toml",
    )
    file(outside.config(), "new/watchbill.toml")
    assert watchbill("old", "run", "job").code == 0
    fleet("add", "fay", file(outside.config())).json()
    assert "routines.disk.command: it runs a command" in watchbill("old", "move", "fleet:fay").stderr
    assert watchbill("old", "status", "--json").json()["move"] is None

    fleet("update", "fay", "--trusted").json()
    assert watchbill("old", "move", "fleet:fay", "--json").json()["routines"] == ["job", "disk"]
    assert watchbill("fleet:fay", "run", "disk").stdout.strip() == "hi"
    assert "routines.disk.command" in fleet("update", "fay", "--untrusted").stderr

    assert sorted(watchbill("fleet:fay", "move", "new", "--json").json()["routines"]) == ["disk", "job"]
    assert watchbill("fleet:fay", "move", "--undo", "new").code == 0
    assert watchbill("fleet:fay", "move", "--export", "fay.move").code == 0
    assert fleet("remove", "fay").code == 0


def test_a_history_stays_bounded_and_no_ring_is_lost_where_it_begins_anew(outside, file, database):
    fleet("add", "gus", file(outside.config(DAILY))).json()
    first = on_workflow(id_of(database, "gus"), lambda it: it.describe())
    for word in ["pause", "resume"] * (WAKES_PER_HISTORY // 2 + 3):
        assert watchbill("fleet:gus", word, "job").code == 0
    last = on_workflow(id_of(database, "gus"), lambda it: it.describe())
    assert last.run_id != first.run_id and last.history_length < 20 * WAKES_PER_HISTORY


def test_a_workflow_that_temporal_lost_is_started_again(outside, file, database, worker):
    fleet("add", "hal", file(outside.config(DAILY))).json()
    id = id_of(database, "hal")
    eventually(lambda: [it for it in worker.events("woke") if it["id"] == str(id)])
    on_workflow(id, lambda it: it.terminate())
    assert fleet("wake").json()["woken"] == len(fleet("list").json())
    eventually(lambda: len([it for it in worker.events("woke") if it["id"] == str(id)]) > 1)


def test_a_home_that_missed_its_wake_is_listed_as_overdue_and_a_worker_finds_it(
    outside, file, database, worker
):
    async def search_twice():
        client = await calls.connect()
        return [await wake_overdue_homes(database, client) for _ in range(2)]

    def listed():
        return next(home for home in fleet("list").json() if home["name"] == "ivy")

    fleet("add", "ivy", file(outside.config(DAILY))).json()
    id = id_of(database, "ivy")
    eventually(lambda: [it for it in worker.events("woke") if it["id"] == str(id)])
    on_workflow(id, lambda it: it.terminate())
    assert listed()["trouble"] is None
    database.query("UPDATE watchbill.homes SET next_wake = '2001-01-01' WHERE id = %(id)s", id=id)
    assert "overdue" in listed()["trouble"]
    assert database.query("UPDATE watchbill.version SET patrolled = NULL WHERE patrolled < now() RETURNING 1")
    assert asyncio.run(search_twice())[1] == 0
    eventually(lambda: listed()["trouble"] is None)


def test_a_home_that_has_moved_out_is_not_removed_while_its_messages_wait(outside, file):
    fleet(
        "add", "joy", file(outside.config(DAILY).replace(f"{outside.url}/hook", "http://127.0.0.1:1/"))
    ).json()
    assert watchbill("fleet:joy", "run", "job").code == 0
    assert watchbill("fleet:joy", "move", "--export", "joy.move").code == 0
    assert "not sent yet" in fleet("remove", "joy").stderr
    fleet("remove", "joy", "--force").json()


def test_without_temporal_a_home_can_be_looked_at_and_nothing_is_changed(outside, file, monkeypatch):
    fleet("add", "ida", file(outside.config(DAILY))).json()
    monkeypatch.setenv("TEMPORAL_ADDRESS", f"127.0.0.1:{free_port()}")
    for code, _, said in (watchbill("fleet:ida", "pause", "job"), fleet("add", "jo", "hosted.toml")):
        assert code == 1 and "Temporal cannot be used" in said
    assert watchbill("fleet:ida", "status", "--json").json()["routines"][0]["state"] == "idle"
    assert watchbill("fleet:jo", "status").code == 2


def test_a_wrong_password_is_not_printed(postgres, monkeypatch):
    monkeypatch.setenv("WATCHBILL_POSTGRES", postgres.url.replace(PASSWORD, "sesame"))
    code, printed, said = fleet("list")
    assert code == 1 and "PostgreSQL cannot be used" in said and "sesame" not in printed + said


def test_a_run_outlasts_an_outage_of_temporal_and_its_heartbeat_timeout(outside, file, temporal, worker):
    may_answer = threading.Event()
    outside.on_prompt = lambda *_: may_answer.wait(180) and None
    fleet("add", "kim", file(outside.config('[routines.job]\non = "go"\nprompt = "Report."'))).json()
    watchbill("fleet:kim", "emit", "go", "--json").json()
    eventually(lambda: outside.prompts)
    temporal.crash()
    eventually(lambda: "Error when recording heartbeat" in worker.log.read_text())
    time.sleep(HEARTBEAT_TIMEOUT.seconds)
    temporal.start()
    eventually(lambda: [it for it in worker.events("wake_failed") if "still at work" in it["cause"]])
    may_answer.set()
    eventually(lambda: outside.messages)
    assert len(outside.prompts) == 1
    assert all(map(json.loads, worker.log.read_text().splitlines()))


def test_a_worker_that_is_told_to_stop_exits_and_another_finishes_its_run(outside, file, worker, tmp_path):
    """It ends the worker that the other tests share, so it comes last."""
    outside.on_prompt = lambda *_: HANG if len(outside.prompts) == 1 else None
    fleet("add", "lee", file(outside.config('[routines.job]\non = "go"\nprompt = "Report."'))).json()
    watchbill("fleet:lee", "emit", "go", "--json").json()
    eventually(lambda: outside.prompts)
    worker.process.terminate()
    assert worker.process.wait(60) == 0
    with Worker(tmp_path / "log"):
        assert [seen.text for seen in eventually(lambda: outside.messages)] == ["Report."]
