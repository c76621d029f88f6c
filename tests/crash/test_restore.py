"""A restore that is cut off at any step leaves the old home, the restored one, or a refusal."""

import errno
import shutil
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import count

import pytest

from tests.support.cli import watchbill
from tests.support.disks import Killed, disk_stops
from watchbill.errors import Refused, StoreError
from watchbill.store.backups import back_up
from watchbill.store.local import LocalStore
from watchbill.store.restoring import restore

NOW = datetime(2030, 1, 1, tzinfo=UTC)
CONFIG = '# Mine.\n[routines.hello]\non = "go"\ncommand = ["echo", "hello"]\n'


def content(home):
    store = LocalStore(home, write=False)
    return store.load().tables, list(store.history()), list(store.journal()), store.threads()


def make(home, *commands):
    home.mkdir()
    (home / "watchbill.toml").write_text(CONFIG)
    for command in commands:
        assert watchbill(home, command, "hello").code == 0
    return home


def backup_of(home, name="backup"):
    back_up(home, home.with_name(name), NOW)
    return home.with_name(name)


def cut_off_copies(home, archive, error):
    for step in count():
        copy = shutil.copytree(home, home.with_name(f"cut-{step}"))
        with suppress(Killed, StoreError), disk_stops(step, error):
            restore(copy, archive, NOW)
            assert step > 10
            return
        yield copy


@pytest.mark.parametrize("error", [Killed(), OSError(errno.ENOSPC, "No space")], ids=["killed", "full"])
@pytest.mark.parametrize("backed_up", ["run", "pause"])
def test_a_restore_that_is_cut_off_never_leaves_a_mixed_or_empty_home(tmp_path, backed_up, error):
    archive = backup_of(make(tmp_path / "source", backed_up))
    restore(tmp_path / "whole", archive, NOW)
    home = make(tmp_path / "home", "run", "run")
    old, new = content(home), content(tmp_path / "whole")
    for copy in cut_off_copies(home, archive, error):
        try:
            with closing(LocalStore(copy, write=True)):
                assert content(copy) in (old, new)
        except StoreError as refusal:
            assert "Run `watchbill restore` again" in str(refusal)
        restore(copy, archive, NOW.replace(hour=1))
        assert content(copy) == new
        assert content(min(copy.glob("before-restore-*"))) == old
        assert (copy / "watchbill.toml").read_text() == CONFIG
        assert not list(copy.glob("restoring*"))


def test_a_new_home_gets_no_config_to_start_on_before_its_state(tmp_path):
    archive = backup_of(make(tmp_path / "source", "pause"))
    (tmp_path / "home").mkdir()
    for copy in cut_off_copies(tmp_path / "home", archive, Killed()):
        status = watchbill(copy, "status")
        assert status.code or "paused" in status.stdout
        assert not restore(copy, archive, NOW.replace(hour=1))["kept_config"]


def test_a_cut_off_restore_does_not_make_a_home_forget_that_it_moved(tmp_path):
    home = make(tmp_path / "home", "run")
    before = backup_of(home, "before")
    assert watchbill(home, "move", "--export", tmp_path / "move").code == 0
    for copy in cut_off_copies(home, backup_of(home), Killed()):
        with pytest.raises(Refused, match="has moved"):
            restore(copy, before, NOW)
