"""A few real faults. `tox -e crash` makes hundreds."""

import resource
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.crash import faults
from tests.crash.audit import audit, committed
from tests.crash.load import loaded
from tests.support.cli import serving, watchbill
from watchbill.errors import StoreError
from watchbill.service import address

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's setpriv and /dev/full")


@pytest.fixture
def home(tmp_path):
    (tmp_path / "watchbill.toml").write_text('routines.hello = { on = "go", command = ["echo", "hello"] }')
    assert watchbill(tmp_path, "run", "hello").code == 0
    return tmp_path


@contextmanager
def files_up_to(size):
    """Stands in for a full disk, which needs a mount. Child processes inherit it."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_loaded_service_loses_nothing_to_kills_or_a_read_only_home_and_the_audit_would_notice(tmp_path):
    with loaded(tmp_path / "home", tmp_path / "outside") as load:
        faults.kill_repeatedly(load, 2)
        faults.strike(load, faults.read_only)
        broken, counts = audit(load)
        assert broken == []
        assert counts["calls"] and counts["acknowledged"]["changes"]

        (load.outside / "writes").write_text('{"text": "review-x"}\n' * 2)
        (load.outside / "calls").write_text('{"run": "r0", "pid": 1, "at": 0}\n')
        load.mails.append("never-sent")
        load.routines["never-made"] = {"idle"}
        found = " ".join(audit(load)[0])
    for words in ("written twice", "without approval", "never stored", "never-sent", "never-made"):
        assert words in found


def test_a_service_that_cannot_commit_acknowledges_nothing_and_says_why(home):
    with serving(home, fresh=True) as service:
        assert watchbill(home, "pause", "hello").code == 0
        assert watchbill(home, "resume", "hello").code == watchbill(home, "pause", "hello").code == 0
        # Past the size of the service's output, and partway through the next commit.
        [commits] = home.glob("commits/*")
        resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (commits.stat().st_size + 20,) * 2)
        refused = watchbill(home, "resume", "hello")
        assert faults.is_plain(refused.code, refused.stderr.splitlines())
        assert service.process.wait(60) == 1
        said = service.log.read_text()
    assert "Traceback" not in said and faults.is_plain(1, said.splitlines()[-1:])
    assert "paused" in watchbill(home, "status").stdout
    assert watchbill(home, "resume", "hello").code == 0


@pytest.mark.parametrize("command", ["pause hello", "backup {}/a.backup", "token add ben"])
def test_a_command_without_room_changes_nothing_and_works_later(home, command):
    address.owner_token(home)
    arguments, before = [word.format(home) for word in command.split()], committed(home)
    with files_up_to(100):
        refused = watchbill(home, *arguments)
    assert faults.is_plain(refused.code, refused.stderr.splitlines())
    assert (committed(home), list(home.glob("*.new"))) == (before, [])
    assert watchbill(home, *arguments).code == 0


def test_a_small_private_file_keeps_its_content_when_the_new_does_not_fit(tmp_path):
    address.write_private(tmp_path / "sessions.json", "old")
    with files_up_to(5), pytest.raises(StoreError, match="File too large"):
        address.write_private(tmp_path / "sessions.json", "new, and longer")
    assert (tmp_path / "sessions.json").read_text() == "old"


@pytest.mark.parametrize("command", ["status", "status --json", "serve --port 0"])
def test_output_to_a_full_disk_is_one_plain_message(home, command):
    with Path("/dev/full").open("w") as full:
        code, lines = faults.run(home, *command.split(), stdout=full)
    assert faults.is_plain(code, [line for line in lines if " info " not in line]), lines


@pytest.mark.parametrize("command", ["status", "init", "token list", "backup {}/a.backup"])
def test_a_home_that_cannot_be_entered_is_one_plain_message(home, command):
    home.chmod(0o600)
    try:
        said = faults.run(home, *(word.format(home) for word in command.split()))
    finally:
        home.chmod(0o700)
    assert faults.is_plain(*said), said
