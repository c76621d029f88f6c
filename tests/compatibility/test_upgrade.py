"""What format 1 stored comes through the upgrade whole, wherever the upgrade is cut off."""

import gzip
import json
import shutil
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import psycopg
import pytest

from tests.store.homes import files, fill
from tests.support.disks import Killed, disk_stops
from tests.support.postgres import postgres
from watchbill.engine.commit import Commit
from watchbill.errors import StoreError
from watchbill.fleet.store import PostgresStore
from watchbill.store.local import LocalStore
from watchbill.store.migrations import current_format, migrate
from watchbill.store.restoring import restore

FIXTURES = Path(__file__).parents[2] / "fixtures"
STORED = FIXTURES / "stored/format-1"
NOW = datetime(2030, 1, 1, tzinfo=UTC)
FORMAT = "SELECT format FROM watchbill.homes WHERE id = %(home)s"


@pytest.fixture
def home(tmp_path):
    return shutil.copytree(STORED / "home", tmp_path / "home")


def content(store):
    threads = {id: store.thread(id) for id in store.threads()}
    return store.load().tables, list(store.journal()), list(store.history()), threads


def read(home):
    return content(LocalStore(home, write=False))


def go_on(home):
    fill(home, Commit(LocalStore(home, write=False).load().tick + 1, {}, [], [], {}))
    assert json.loads((home / "state.json").read_text())["_store"]["header"]["format"] == current_format()


def test_a_home_is_read_as_its_files_say_and_a_reader_changes_none(home):
    tables, before = json.loads((home / "state.json").read_text()), files(home)
    del tables["_store"]
    migrate(tables, 1)
    lines = {path: list(map(json.loads, path.read_text().splitlines())) for path in home.glob("*/*.jsonl")}
    [journal], [history] = (home.glob(f"{folder}/*") for folder in ("journal", "history"))
    assert read(home) == (
        {name: table for name, table in tables.items() if table},
        lines[journal][::-1],
        lines[history][::-1],
        {path.stem: lines[path] for path in home.glob("threads/*")},
    )
    assert files(home) == before


def test_a_home_whose_upgrade_is_killed_at_any_step_opens_whole(home, tmp_path):
    whole, tick = read(home), LocalStore(home, write=False).load().tick
    for step in count():
        copy, finished = shutil.copytree(home, tmp_path / str(step)), False
        with suppress(Killed), disk_stops(step, Killed()), closing(LocalStore(copy, write=True)) as store:
            store.commit(Commit(tick + 1, {}, [], [], {}))
            finished = True
        assert read(copy) == whole
        go_on(copy)
        assert read(copy) == whole
        if finished:
            break
    assert step > 10


@pytest.mark.parametrize("tail", [b'{"at":"20', b'\0\0\0"}\n{"tick":999}\n'])
def test_the_lines_of_its_unfinished_commit_are_dropped(home, tail):
    whole = read(home)
    for path in (*home.glob("*/*.jsonl"), home / "threads/new.jsonl"):
        with path.open("ab") as file:
            file.write(tail)
    assert read(home) == whole
    go_on(home)
    assert read(home) == whole


def test_its_damaged_last_line_is_named(home):
    [journal] = home.glob("journal/*")
    journal.write_bytes(journal.read_bytes()[:-9] + b"\n")
    go_on(home)
    with pytest.raises(StoreError, match=f"of {journal} is damaged"):
        read(home)


def test_its_state_file_is_not_mixed_with_later_commits(home):
    go_on(home)
    shutil.copy(STORED / "home/state.json", home)
    with pytest.raises(StoreError, match="commits is of a later format"):
        read(home)


def test_a_backup_comes_back_whole_into_an_old_home_though_the_restore_is_killed(home, tmp_path):
    backup = json.loads(gzip.decompress((STORED / "home.backup").read_bytes()))["content"]
    old = read(home)
    for step in count():
        copy, finished = shutil.copytree(home, tmp_path / str(step)), False
        with suppress(Killed), disk_stops(step, Killed()):
            finished = restore(copy, STORED / "home.backup", NOW)
        restore(copy, STORED / "home.backup", NOW.replace(hour=1))
        tables, journal, history, threads = read(copy)
        assert (journal, history[::-1], threads) == ([], backup["history"], backup["threads"])
        assert {name: list(it) for name, it in tables.items()} == {
            name: list(it) for name, it in old[0].items()
        }
        assert read(min(copy.glob("before-restore-*"))) == old
        if finished:
            break


@pytest.mark.fleet
def test_a_hosted_home_whose_upgrade_is_killed_opens_whole():
    die = """
    CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'Killed'; END $$;
    CREATE TRIGGER die AFTER UPDATE ON watchbill.documents FOR EACH ROW EXECUTE FUNCTION die()
    """
    with postgres() as server:
        with psycopg.connect(server.url) as connection:
            connection.execute((FIXTURES / "fleet/schema-1.sql").read_text())
        with server.database() as database:
            [(id,)] = database.query("SELECT id FROM watchbill.homes WHERE name = 'ana'")
            store = PostgresStore(database, id)
            whole, empty = content(store), Commit(store.load().tick + 1, {}, [], [], {})
            assert all(whole)
            database.query(die)
            with pytest.raises(StoreError, match="RaiseException"):
                store.commit(empty)
            assert (store.query(FORMAT), content(store)) == ([(1,)], whole)
            database.query("DROP TRIGGER die ON watchbill.documents")
            store.commit(empty)
            assert (store.query(FORMAT), content(store)) == ([(current_format(),)], whole)
