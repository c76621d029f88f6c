"""A local home as one archive, and back."""

import shutil
import sys
import tomllib
from contextlib import ExitStack, closing, suppress
from datetime import datetime
from itertools import groupby, takewhile
from pathlib import Path

import tomli_w
from pydantic import BaseModel

from watchbill.config.loading import FILE_NAME, load_config, read_toml
from watchbill.config.redaction import without_secrets
from watchbill.engine.commit import Commit, Snapshot
from watchbill.engine.tables import Tables
from watchbill.errors import ConfigError, InputError, StoreError
from watchbill.store import disk
from watchbill.store.archive import seal, unseal
from watchbill.store.base import apply_changes, check_commit, is_older
from watchbill.store.lines import Log, day_of
from watchbill.store.local import RESTORING, LocalStore, lock_home
from watchbill.store.reconciling import reconcile
from watchbill.store.state_file import read_state
from watchbill.values import Json

RESTORED_CONFIG = "watchbill.restored.toml"


class _Backup(BaseModel):
    made: datetime
    config: str
    left_out: list[str]
    tables: dict[str, dict[str, Json]]
    history: list[Json]
    threads: dict[str, list[Json]]


def back_up(home: Path, now: datetime) -> Json:
    """It takes no lock, and leaves out the lines that a running service commits meanwhile."""
    load_config(home / FILE_NAME)
    config, left_out = without_secrets(read_toml(home / FILE_NAME))
    with closing(LocalStore(home, write=False)) as store:
        snapshot = store.load()
        Tables(snapshot)  # Damaged state must not replace a good backup.
        threads = {
            id: [line for line in store.thread(id) if line["tick"] <= snapshot.tick] for id in store.threads()
        }
        history = [line for line in store.history() if line["tick"] <= snapshot.tick][::-1]
    backup = _Backup(
        made=now,
        config=tomli_w.dumps(config),
        left_out=left_out,
        tables=snapshot.tables,
        history=history,
        threads=threads,
    )
    return seal("backup", backup.model_dump() | {"made": now.isoformat()})


def restore(home: Path, archive: Json, now: datetime, *, resume: bool = False) -> Json:
    """The state that was there is set aside in a folder of the home, and a config that is there stays.

    With `resume`, the person vouches that no other home runs its routines, though it has moved since.
    """
    backup, tables, declared = _checked(unseal("backup", archive))
    staging, aside = home / f"{RESTORING}.new", home / f"before-restore-{now:%Y%m%dT%H%M%S.%f}"
    config, text = home / FILE_NAME, backup.config.encode()
    try:
        home.mkdir(disk.PRIVATE_FOLDER, parents=True, exist_ok=True)
        with ExitStack() as stack:
            stack.callback(lock_home(home).release)
            present = _present_state(home)
            # Damaged state cannot say whether the home has moved since, but its journal can.
            its_own = resume or present is not None or not _moved_since(home, backup)
            paused = reconcile(tables, declared, present or Tables(Snapshot()), its_own=its_own, now=now)
            apply_changes(backup.tables, tables.take_changes())
            shutil.rmtree(staging, ignore_errors=True)
            stack.callback(shutil.rmtree, staging, ignore_errors=True)
            with closing(LocalStore(staging, write=True)) as store:
                _fill(store, backup)
            # The same text is what an earlier try wrote.
            if had_config := config.exists() and config.read_bytes() != text:
                config = home / RESTORED_CONFIG
            disk.replace(staging / config.name, text)
            _swap(home, staging, aside, config.name)
    except OSError as error:
        raise StoreError(
            f"Cannot restore into {home}: {error.strerror}. Fix that, and restore again."
        ) from None
    return {
        "made": backup.made.isoformat(),
        "config": str(config),
        "kept_config": had_config,
        "left_out": backup.left_out,
        "set_aside": str(aside) if aside.exists() else None,
        "paused": paused,
        "config_problem": _config_problem(home),
    }


def _checked(content: Json) -> tuple[_Backup, Tables, list[str]]:
    """The config is only read as TOML, since the charts and modules that it names may not be here yet."""
    try:
        backup = _Backup.model_validate(content)
        declared = list(tomllib.loads(backup.config).get("routines", ()))
        tables = Tables(Snapshot(tables=backup.tables))
        check_commit(Commit(1, {}, [], [], backup.threads), 0)
        for lines in (backup.history, *backup.threads.values()):
            for line in lines:
                datetime.fromisoformat(line["at"])
    except (ValueError, KeyError, TypeError, StoreError):
        raise InputError("The archive does not hold a backup that can be read. Use another.") from None
    return backup, tables, declared


def _config_problem(home: Path) -> str | None:
    try:
        load_config(home / FILE_NAME)
    except ConfigError as error:
        return str(error)
    return None


def _before_restoring(home: Path, name: str) -> Path:
    """A restore that was cut off may have set it aside already."""
    return aside if (aside := home / RESTORING / name).exists() else home / name


def _present_state(home: Path) -> Tables | None:
    with suppress(StoreError, FileNotFoundError):  # Damaged state is the usual reason to restore.
        return Tables(read_state(_before_restoring(home, "state.json")))
    return None


def _moved_since(home: Path, backup: _Backup) -> bool:
    with suppress(StoreError):
        lines = Log(_before_restoring(home, "journal")).newest_first(sys.maxsize)
        return any("move" in line for line in takewhile(lambda line: not is_older(line, backup.made), lines))
    return False


def _fill(store: LocalStore, backup: _Backup) -> None:
    """A commit for each day of history, as old lines are only ever removed a segment at a time."""
    days = [list(lines) for _, lines in groupby(backup.history, day_of)]
    for tick, lines in enumerate(days, start=1):
        store.commit(Commit(tick, {}, [], lines, {}))
    documents: dict[str, dict[str, Json | None]] = {name: dict(it) for name, it in backup.tables.items()}
    store.commit(Commit(len(days) + 1, documents, [], [], backup.threads))


def _swap(home: Path, staging: Path, aside: Path, config: str) -> None:
    """The old state gathers in a folder that keeps the store shut. Renaming that folder is the commit."""
    old = home / RESTORING
    old.mkdir(disk.PRIVATE_FOLDER, exist_ok=True)
    disk.sync_folder(home)
    for name in ("state.json", "history", "threads", "journal"):
        if (home / name).exists():
            # If the old one is there already, this one is from a restore that was cut off.
            (home / name).rename(staging / f"{name}.unwanted" if (old / name).exists() else old / name)
        (staging / name).rename(home / name)
    (staging / config).replace(home / config)
    disk.sync_folder(old)
    disk.sync_folder(home)
    if any(old.iterdir()):
        old.rename(aside)
    else:
        old.rmdir()
    disk.sync_folder(home)
