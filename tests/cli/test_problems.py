"""The list of problems and event ids, from the command line with the service down."""

import pytest

from tests.support.cli import serving, watchbill

CONFIG = """
timezone = "UTC"
routines.backup = { every = "1h", command = ["sh", "-c", "test -e room || { echo disk full >&2; exit 3; }"] }
routines.noisy = { every = "1h", command = ["sh", "-c", "echo first >&2; echo Problem: none >&2; exit 1"] }
routines.beat = { every = "1h", checklist = "list.md" }
routines.deploy = { on = "built", command = ["sh", "-c", "cat >> taken"] }
models.agent = { api = "command", command = ["echo", "HEARTBEAT_OK"] }
"""
ALL_WELL = "Nothing is wrong just now.\n"


@pytest.fixture
def home(home_with):
    return home_with(CONFIG)


def problems(home):
    return watchbill(home, "problems", "--json").json()


def test_a_home_with_no_problem_says_so(home):
    assert watchbill(home, "problems") == (0, ALL_WELL, "")
    assert problems(home) == []


def test_a_failing_command_is_one_problem_that_counts_its_failures(home):
    watchbill(home, "run", "backup")
    [first] = problems(home)
    watchbill(home, "run", "backup")
    [second] = problems(home)
    assert (first["id"], first["kind"], first["routine"]) == ("failed:backup", "failed", "backup")
    assert "code 3: disk full" in first["cause"]
    assert (first["count"], second["count"], second["since"]) == (1, 2, first["since"])
    assert watchbill(home, "status", "--json").json()["problems"] == [second]


@pytest.mark.parametrize("command", ["problems", "status", "doctor", "brief"])
def test_each_view_gives_the_cause_and_the_fix_without_a_watch(home, command):
    watchbill(home, "run", "backup")
    [problem] = problems(home)
    shown = watchbill(home, command).stdout
    assert [part for part in ("what", "cause", "fix") if problem[part] not in shown] == []


def test_what_a_command_printed_stays_under_its_own_problem(home):
    watchbill(home, "run", "noisy")
    heading, *rest = watchbill(home, "problems").stdout.splitlines()
    assert heading.startswith("Problem: noisy failed.")
    assert "Problem: none" in map(str.strip, rest)
    assert [line for line in rest if not line.startswith("  ")] == []


@pytest.mark.parametrize(
    ("routine", "missing", "cause"), [("backup", "room", "disk full"), ("beat", "list.md", "list.md")]
)
def test_a_problem_closes_by_itself_once_its_routine_works(home, routine, missing, cause):
    watchbill(home, "run", routine)
    [problem] = problems(home)
    assert (problem["routine"], cause in problem["cause"]) == (routine, True)
    (home / missing).write_text("- Look at the disk.")
    assert watchbill(home, "run", routine).code == 0
    assert problems(home) == []


def test_a_problem_closed_by_hand_opens_anew_when_it_happens_again(home):
    for routine in ("backup", "backup", "noisy"):
        watchbill(home, "run", routine)
    assert "watchbill close failed:backup" in watchbill(home, "problems").stdout
    assert watchbill(home, "close", "failed:backup") == (0, "Closed.\n", "")
    assert [each["id"] for each in problems(home)] == ["failed:noisy"]
    watchbill(home, "run", "backup")
    assert {each["id"]: each["count"] for each in problems(home)} == {"failed:noisy": 1, "failed:backup": 1}


@pytest.mark.parametrize("name", ["backup", "failed:noisy", "", "a/b"])
def test_closing_what_is_not_open_exits_2_and_changes_nothing(home, name):
    watchbill(home, "run", "backup")
    before = problems(home)
    code, stdout, stderr = watchbill(home, "close", name)
    assert (code, stdout, repr(name) in stderr) == (2, "", True)
    assert problems(home) == before


def test_an_event_with_an_id_counts_once_across_commands(home):
    first = watchbill(home, "emit", "built", "--id", "17", "--data", '"one"')
    again = watchbill(home, "emit", "built", "--id", "17", "--data", '"two"')
    assert (first.code, first.stdout) == (0, "Started deploy.\n")
    assert (again.code, again.stdout) == (0, "built with that id was taken before.\n")
    taken = (home / "taken").read_text()
    assert (taken.count('"one"'), taken.count('"two"')) == (1, 0)


@pytest.mark.parametrize(("first", "second"), [(["--id", "17"], ["--id", "18"]), ([], [])])
def test_events_with_different_ids_or_none_all_count(home, first, second):
    answers = [watchbill(home, "emit", "built", *options, "--json").json() for options in (first, second)]
    assert [(each["routines"], each["duplicate"]) for each in answers] == [(["deploy"], False)] * 2


def test_status_offers_no_close_that_would_be_refused(home, tmp_path):
    watchbill(home, "move", "--export", tmp_path / "move.json")
    shown = watchbill(home, "status").stdout
    assert "frozen" in shown and "watchbill close" not in shown


def test_status_says_when_no_service_runs(home):
    assert "No service is running" in watchbill(home, "status").stdout
    with serving(home):
        assert "No service is running" not in watchbill(home, "status").stdout
