"""Settings are encrypted with the operator's key, on a real PostgreSQL."""

import base64
import os
import re
import subprocess
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import psycopg
import pytest

from tests.fleet.homes import Home
from tests.support.cli import watchbill
from tests.support.postgres import KEY
from watchbill.fleet import database as databases
from watchbill.fleet import keys, rekeying
from watchbill.fleet.client import Fleet
from watchbill.fleet.keys import Keys, Unreadable
from watchbill.fleet.settings import Settings

pytestmark = pytest.mark.fleet

NEW = base64.b64encode(bytes(range(224, 256))).decode()
SCHEMA_1 = Path(__file__).parents[2] / "fixtures/fleet/schema-1.sql"
JOB = '[routines.job]\nevery = "1h"\nprompt = "Report."\n'


@pytest.fixture
def database(postgres, monkeypatch):
    """A new one for each test. No wake is requested."""

    async def nothing(*_):
        pass

    monkeypatch.setattr("watchbill.fleet.temporal.connect", nothing)
    monkeypatch.setattr("watchbill.fleet.temporal.request_wake", nothing)
    with postgres.database(postgres.new_database()) as opened:
        yield opened


def holding(*texts):
    return patch.dict(os.environ, {keys.VARIABLE: ",".join(texts)})


def fleet(*words):
    return watchbill(None, "fleet", *words, "--json")


def dump():
    text = subprocess.check_output(["pg_dump", os.environ[databases.VARIABLE]], text=True)
    return [line for line in text.splitlines() if "restrict " not in line]


def holds(word):
    return any(word in line or word.encode().hex() in line for line in dump())


def settings(database):
    rows = database.query("SELECT name, key_id, id, sealed FROM watchbill.homes")
    return {name: Settings.unsealed(*rest) for name, *rest in rows}


@pytest.fixture
def files(tmp_path, outside):
    (tmp_path / "c.toml").write_text(outside.config(JOB, 'api_key_env = "KEY"'))
    (tmp_path / "s.toml").write_text('KEY = "sesame"')
    return tmp_path / "c.toml", "--secrets", tmp_path / "s.toml"


def test_no_secret_and_no_secret_address_is_anywhere_in_the_database(host, outside):
    home = host(secrets={"KEY": "sesame-key"})
    config = f'calendars.c.ics = "{outside.url}/sesame-feed"\nchannels.p.url = "json://127.0.0.1:1/sesame"\n'
    home.change(config=outside.config(config + JOB, 'api_key_env = "KEY"').replace("/hook", "/sesame-hook"))
    home.wake()
    home.clock.move(hours=1)
    home.wake()
    assert (outside.prompts[0].key, outside.messages[0].text) == ("Bearer sesame-key", "Report.")
    assert holds("Report.") and not holds("sesame")


def test_settings_that_are_copied_to_another_home_do_not_open(host):
    ana, ben = host(trusted=True), host()
    ben.store.query("UPDATE watchbill.homes SET sealed = %(it)s WHERE id = %(home)s", it=ana.column("sealed"))
    with pytest.raises(Unreadable, match="another home's"):
        ben.wake()


@pytest.mark.parametrize(
    ("given", "said"),
    [("", "Set $WATCHBILL_FLEET_KEY"), ("sesame", "32 bytes"), ("sésame", "32 bytes"), (NEW, "Add that key")],
    ids=["none", "a password", "not ASCII", "another"],
)
def test_without_the_right_key_commands_say_so_and_change_nothing(database, files, given, said):
    fleet("add", "ana", *files).json()
    before = dump()
    with holding(given):
        for code, _, error in (
            *(fleet("add", "ben", *files), fleet("update", "ana", "--config", *files), fleet("rekey")),
            *(watchbill("fleet:ana", "status"), watchbill("fleet:ana", "pause", "job")),
            watchbill(None, "fleet", "worker"),
        ):
            assert code and said in error and "same" not in error and NEW not in error
    assert dump() == before


def test_a_key_is_the_same_however_it_was_pasted():
    with holding(NEW):
        id = Keys().first
    for text in (f" {NEW}\r\n", f'"{NEW}"', NEW.rstrip("="), NEW.replace("+", "-").replace("/", "_")):
        with holding(text):
            assert Keys().first == id


def test_a_wake_without_the_key_says_so_and_leaves_its_work_to_the_next(host, outside):
    home = host()
    home.clock.now = home.wake()
    answer = home.send("pause", routine="job")
    with holding(NEW):
        with pytest.raises(Unreadable):
            home.wake()
        assert "Add that key" in fleet("list").json()[0]["trouble"]
    home.wake()
    answer.result(30)
    assert len(outside.prompts) == 1 and not home.column("trouble")


def test_a_change_of_key_that_is_cut_off_is_finished_by_the_next(database, files, monkeypatch):
    monkeypatch.setattr(rekeying, "_BEHIND", rekeying._BEHIND.replace("500", "2"))
    for name in "abcde":
        fleet("add", name, *files).json()
    before, real, left = settings(database), Keys.encrypt, iter(range(2))
    with holding(NEW, KEY), closing(Fleet()) as operator:
        with (
            patch.object(Keys, "encrypt", lambda *a: (next(left), real(*a))[1]),
            pytest.raises(StopIteration),
        ):
            operator.rekey()
        assert settings(database) == before
    with holding(NEW):
        assert "c, d, e" in fleet("rekey").stderr
    with holding(NEW, KEY):
        assert fleet("rekey").json() == {"rekeyed": 3}
    with holding(NEW):
        assert settings(database) == before
    assert "Add that key" in watchbill("fleet:a", "status").stderr


def test_no_home_is_added_under_the_old_key_behind_a_change(database, files):
    real = Settings.sealed

    def overtaken(*arguments):
        with holding(NEW, KEY):
            rekeying.rekey(database, Keys())
        return real(*arguments)

    with patch.object(Settings, "sealed", overtaken):
        assert "changed meanwhile" in fleet("add", "ana", *files).stderr
    assert fleet("list").json() == []


def test_a_lost_key_costs_the_settings_and_not_the_state(host, files):
    home = host()
    home.begin_first_slot().result(30)
    with holding(NEW):
        assert home.id.hex in fleet("rekey", "--old-key-lost").stderr
        fleet("update", home.id.hex, "--config", *files).json()
        assert len(watchbill(f"fleet:{home.id.hex}", "runs", "--json").json()) == 1


def test_an_update_does_not_delete_a_secret_that_is_in_use(database, files):
    fleet("add", "ana", *files).json()
    files[2].write_text('OTHER = "x"')
    assert "KEY: the config uses this" in fleet("update", "ana", *files[1:]).stderr
    assert settings(database)["ana"].secrets == {"KEY": "sesame"}


@pytest.fixture
def schema_1(postgres, database):
    url = os.environ[databases.VARIABLE] = postgres.new_database()
    with psycopg.connect(url) as connection:
        connection.execute(SCHEMA_1.read_text())
    return url


def test_a_database_of_schema_1_stays_as_it_is_without_a_key_or_after_a_crash(schema_1):
    before = dump()
    with holding():
        assert "Set $WATCHBILL_FLEET_KEY" in fleet("list").stderr
    with patch.object(Keys, "encrypt", side_effect=[b"x", MemoryError]), pytest.raises(MemoryError):
        Fleet()
    assert dump() == before


def test_a_database_of_schema_1_is_encrypted_and_its_homes_go_on(schema_1, postgres, threads, outside):
    with postgres.behind_pgbouncer(schema_1) as pooled, postgres.database(pooled) as database:
        ana, ben = (settings(database)[name] for name in ("ana", "ben"))
        assert ana.secrets == {"MODEL_KEY": "sesame-of-ana", "UNUSED": "sésame\n2"}
        assert (ana.trusted, ben.trusted, "sesame-topic" in ben.config) == (False, True, True)
        assert watchbill("fleet:ben", "status", "--json").json()["routines"][0]["state"] == "paused"

        [(id,)] = database.query("SELECT id FROM watchbill.homes WHERE name = 'ana'")
        home = Home(database, threads, id)
        home.change(config=re.sub(r"http://.*?/v1", outside.url, ana.config))
        home.clock.now = home.column("next_wake")
        home.wake()
        assert (home.outcomes(), outside.prompts[0].key) == (["notify"] * 2, "Bearer sesame-of-ana")

        database.query("CHECKPOINT")
        [(file,)] = database.query("SELECT pg_relation_filepath('watchbill.homes')")
        stored = (postgres.folder / "data" / file).read_bytes()
        assert b"ben" in stored and b"sesame" not in stored
    assert not holds("sesame")
