"""`move`, `backup` and `restore` on real homes."""

import gzip
import json
import mailbox
import shutil
from contextlib import ExitStack
from itertools import count

import httpx
import pytest

from tests.support.cli import serving, watchbill
from tests.support.dovecot import dovecot, letter  # noqa: F401
from watchbill.errors import StoreError
from watchbill.store import archive
from watchbill.store.local import LocalStore

ME = 'me = ["ana@example.org"]\n'
MAILDIR = ME + 'mail.inbox.maildir = "../inbox"\n'
EDITED = '[routines.watch]\nprompt = "Mind the auditors."\n'
AGENT = '[models.agent]\napi = "command"\ncommand = ["cat"]\n'
SECRETS = """
# The old key was hunter2-comment.
calendars.feed.ics = "https://127.0.0.1:1/hunter2-feed.ics"
channels.phone.url = "ntfy://me:hunter2-push@127.0.0.1:1/topic"
channels.hook.webhook = "http://127.0.0.1:1/hunter2-hook"
tools.desk.url = "http://127.0.0.1:1/hunter2-tool"
models.small = { model = "small", base_url = "http://127.0.0.1:1/v1?key=hunter2-model" }
"""


def make_home(folder, config):
    folder.mkdir()
    (folder / "watchbill.toml").write_text(config)
    return folder


def do(home, *arguments):
    return watchbill(home, *arguments, "--json").json()


def states(home):
    return {each["id"]: each["state"] for each in do(home, "status")["routines"]}


def sorted_by(home):
    records = LocalStore(home, write=False).journal()
    return sorted(each["item"] for each in records if each.get("chart") == "mail" and each["event"] == "sort")


def files(*homes):
    return {path: path.read_bytes() for home in homes for path in home.rglob("*") if path.is_file()}


@pytest.fixture
def inbox(tmp_path):
    inbox = mailbox.Maildir(tmp_path / "inbox")
    inbox.add(letter("m1"))
    return inbox


@pytest.fixture
def source(tmp_path, inbox):
    home = make_home(tmp_path / "source", MAILDIR + EDITED)
    do(home, "tick")
    return home


@pytest.fixture
def destination(tmp_path):
    return make_home(tmp_path / "destination", MAILDIR)


@pytest.mark.parametrize(
    ("watch", "served"), [(EDITED, True), ("", False)], ids=["edited, up", "default, down"]
)
def test_on_one_dovecot_mailbox_only_the_destination_reads_on(dovecot, tmp_path, watch, served):  # noqa: F811
    account = dovecot.account()
    config = f'{ME}mail.inbox = {{ imap = "{account.url}", password_file = "{account.password_file}" }}\n'
    source, destination = make_home(tmp_path / "a", config + watch), make_home(tmp_path / "b", config)
    account.deliver(letter("m1"))
    do(source, "tick")
    account.deliver(letter("m2"))
    with ExitStack() as stack:
        if served:
            stack.enter_context(serving(source))
            stack.enter_context(serving(destination))
        do(source, "move", destination)
        cursors = [LocalStore(home, write=False).load().tables["sources"] for home in (source, destination)]
        assert cursors[0][":brief/inbox"]["cursor"] == cursors[1][":brief/inbox"]["cursor"]
        account.deliver(letter("m3"))
        do(source, "tick"), do(destination, "tick")
        assert (sorted_by(source), sorted_by(destination)) == (["m1"], ["m2", "m3"])
        assert sorted(row["item"] for row in do(destination, "brief")["important"]) == ["m1", "m2", "m3"]
        do(source, "move", "--undo", destination)
        account.deliver(letter("m4"))
        do(destination, "tick"), do(source, "tick")
        assert (sorted_by(source), sorted_by(destination)) == (["m1", "m4"], ["m2", "m3"])


def test_a_move_and_its_undo_go_through_files(source, destination, inbox, tmp_path):
    file, receipt = tmp_path / "home.move", tmp_path / "home.receipt"
    to = do(destination, "move", "--id")["home"]
    for _ in range(2):
        do(source, "move", "--export", file, "--to", to)
        do(destination, "move", "--import", file)
    assert file.stat().st_mode & 0o077 == 0
    assert (states(source), states(destination)) == ({"watch": "handed-over"}, {"watch": "idle"})
    assert watchbill(source, "move", "--undo").code == 1
    for _ in range(2):
        do(destination, "move", "--give-back", receipt)
        do(source, "move", "--undo", "--receipt", receipt)
    do(destination, "tick")
    assert (states(source), states(destination)) == ({"watch": "idle"}, {})
    assert watchbill(destination, "move", "--import", file).code == 1


def test_a_file_that_names_no_destination_arrives_paused(source, destination, tmp_path):
    do(source, "move", "--export", tmp_path / "home.move")
    arrived = do(destination, "move", "--import", tmp_path / "home.move")
    assert states(destination) == {"watch": "paused"}
    assert "watchbill resume" in " ".join(arrived["notes"])


def test_a_forced_undo_needs_no_destination(source, tmp_path):
    do(source, "move", "--export", tmp_path / "lost.move")
    do(source, "move", "--undo", "--force")
    assert states(source) == {"watch": "idle"}


def test_the_conversation_goes_on_in_the_destination(tmp_path):
    source, destination = make_home(tmp_path / "a", AGENT), make_home(tmp_path / "b", AGENT)
    do(source, "ask", "assistant", "The word is marzipan.")
    do(source, "move", destination)
    assert "marzipan" in do(destination, "ask", "assistant", "Which word?")["result"]["text"]


def test_a_move_waits_for_a_run_under_way(tmp_path):
    source = make_home(tmp_path / "a", 'routines.slow = { every = "1d", command = ["sleep", "1"] }')
    destination = make_home(tmp_path / "b", "")
    with serving(source) as service:
        headers = {"Authorization": f"Bearer {service.token}"}
        httpx.post(f"{service.url}/v1/routines/slow/run", headers=headers, json={}, trust_env=False)
        do(source, "move", destination)
    assert do(destination, "status")["routines"][0]["last_outcome"] == "quiet"


def test_a_move_that_does_not_fit_freezes_nothing(source, tmp_path):
    code, _, error = watchbill(source, "move", make_home(tmp_path / "bare", ""))
    assert (code, "bare/watchbill.toml: mail.inbox" in error, states(source)) == (2, True, {"watch": "idle"})


@pytest.mark.parametrize("words", [[], ["--force"], ["x", "--export", "y"], ["--undo", "--import", "y"]])
def test_move_takes_one_way_at_a_time(source, words):
    assert watchbill(source, "move", *words).code == 2


def test_a_move_cut_off_after_any_commit_on_disk_is_finished_by_repeating_it(
    source, inbox, tmp_path, monkeypatch
):
    inbox.add(letter("m2"))
    commit = LocalStore.commit
    for number in count(1):
        one = shutil.copytree(source, tmp_path / f"a{number}")
        other, commits = make_home(tmp_path / f"b{number}", MAILDIR), count(1)

        def commit_then_die(store, given, number=number, commits=commits):
            commit(store, given)
            if next(commits) == number:
                raise StoreError("The power is cut.")

        with monkeypatch.context() as patched:
            patched.setattr(LocalStore, "commit", commit_then_die)
            cut_off = watchbill(one, "move", other).code != 0
        assert [*states(one).values(), *states(other).values()].count("idle") <= 1
        do(one, "move", other)
        do(one, "tick"), do(other, "tick")
        assert (sorted_by(one), sorted_by(other), states(other)) == (["m1"], ["m2"], {"watch": "idle"})
        if not cut_off:
            break
    assert number > 4


def edited(change):
    def edit(data):
        return gzip.compress(json.dumps(change(json.loads(gzip.decompress(data)))).encode())

    return edit


def resealed(whole):
    return archive.seal(whole["watchbill"], whole["content"] | {"tables": {"routines": {"x": {"id": 7}}}})


DAMAGE = {
    "truncated": (lambda data: data[: len(data) // 2], "cut short"),
    "flipped": (lambda data: data[:60] + bytes([data[60] ^ 1]) + data[61:], "damaged"),
    "empty": (lambda _: b"", "damaged"),
    "text": (lambda _: b"Dear diary", "damaged"),
    "nested": (lambda _: gzip.compress(b"[" * 100_000), "damaged"),
    "huge": (lambda _: gzip.compress(b" " * 300_000), "more than"),
    "altered": (edited(lambda whole: whole | {"content": whole["content"] | {"x": 1}}), "damaged"),
    "newer": (edited(lambda whole: whole | {"format": 2}), "Upgrade"),
    "newer state": (edited(lambda whole: whole | {"state_format": 99}), "Upgrade"),
    "other kind": (edited(lambda whole: archive.seal("receipt", whole["content"])), "is a receipt"),
    "nonsense": (edited(resealed), "that can be read"),
}


@pytest.mark.parametrize(
    ("write", "read"),
    [(["move", "--export"], ["move", "--import"]), (["backup"], ["restore"])],
    ids=["move", "backup"],
)
def test_a_bad_archive_is_refused_and_both_homes_stay(
    source, destination, tmp_path, monkeypatch, write, read
):
    monkeypatch.setattr(archive, "MAX_BYTES", 200_000)
    file = tmp_path / "archive"
    do(destination, "prune")
    do(source, *write, file)
    whole, before = file.read_bytes(), files(source, destination)
    for name, (damage, message) in DAMAGE.items():
        file.write_bytes(damage(whole))
        code, _, error = watchbill(destination, *read, file)
        assert (code, message in error, error.count("\n")) == (2, True, 1), (name, error)
        assert files(source, destination) == before, name


def test_no_archive_holds_a_secret_and_a_restored_config_loads(tmp_path):
    home, fresh = make_home(tmp_path / "home", SECRETS + EDITED), tmp_path / "fresh"
    (home / "token").write_text("hunter2-token")
    do(home, "tick")
    assert len(do(home, "backup", tmp_path / "backup")["left_out"]) == 5
    do(home, "move", "--export", tmp_path / "move")
    for name in ("backup", "move"):
        assert b"hunter2" not in gzip.decompress((tmp_path / name).read_bytes())
    assert "WATCHBILL_CHANNELS_PHONE" in watchbill(fresh, "restore", tmp_path / "backup").stdout
    assert do(fresh, "status")["routines"][0]["access"] == "read-and-draft"


def test_a_backup_of_a_running_home_mends_damaged_state_once_the_service_is_down(source, inbox, tmp_path):
    file = tmp_path / "home.backup"
    do(source, "add", "hello", "every=1d", 'command=["echo", "Hello"]')
    do(source, "run", "hello")
    with serving(source):
        do(source, "pause", "hello")
        do(source, "backup", file)
        code, _, error = watchbill(source, "restore", file)
        assert (code, "Stop it" in error) == (1, True)
    runs = do(source, "runs")
    (source / "state.json").write_text("{")
    assert watchbill(source, "backup", file).code == 1
    answer = do(source, "restore", file)
    assert (states(source), do(source, "runs")) == ({"hello": "paused", "watch": "idle"}, runs)
    assert (source / answer["set_aside"] / "state.json").read_text() == "{"
    assert (source / "watchbill.toml").read_text() == MAILDIR + EDITED
    inbox.add(letter("m2"))
    do(source, "tick")
    assert sorted_by(source) == ["m1", "m2"]


def test_a_home_that_has_moved_refuses_a_backup_from_before(source, destination, tmp_path):
    do(source, "backup", tmp_path / "before")
    do(source, "move", destination)
    assert watchbill(source, "restore", tmp_path / "before").code == 1
    assert states(source) == {"watch": "handed-over"}


def test_an_archive_never_overwrites_another_kind_of_file(source):
    before = files(source)
    for command in (["backup"], ["move", "--export"]):
        assert watchbill(source, *command, source / "watchbill.toml").code == 2
    assert files(source) == before
