import asyncio
import os
import subprocess
import sys
import threading
from functools import partial

import pytest

from watchbill.adapters import programs, sessions
from watchbill.adapters.children import child_environment
from watchbill.adapters.programs import in_thread, resolve, run_call, run_command
from watchbill.adapters.secrets import own_secrets, redact
from watchbill.values import Failure


def python(code, folder, *arguments, **options):
    return asyncio.run(run_command([sys.executable, "-c", code, *arguments], folder=folder, **options))


def test_a_command_gets_its_folder_input_and_untouched_arguments(tmp_path):
    code = "import os, sys; print(os.getcwd(), input(), sys.argv[1])"
    assert python(code, tmp_path, "$HOME; *", stdin="hello") == f"{tmp_path} hello $HOME; *\n"


def test_a_command_may_ignore_its_input(tmp_path):
    assert python("print(1)", tmp_path, stdin="x" * 500_000) == "1\n"


def test_a_failed_command_reports_its_code_and_last_complaint_without_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "token-of-a-command")
    with pytest.raises(Failure, match=r"exited with code 1: bad \[secret\]$") as caught:
        python("import os, sys; sys.exit('first\\nbad ' + os.environ['TOKEN'])", tmp_path, pass_env=["TOKEN"])
    assert caught.value.kind == "fatal"


def test_a_command_gets_only_the_allowed_variables_and_those_passed(tmp_path, monkeypatch):
    for name in ("LC_TIME", "MAIL_PASSWORD", "WANTED"):
        monkeypatch.setenv(name, "C")
    listed = asyncio.run(run_command(["env"], folder=tmp_path, pass_env=["WANTED", "UNSET"]))
    names = {line.partition("=")[0] for line in listed.splitlines()}
    assert names >= {"PATH", "LC_TIME", "WANTED"}
    assert not names & {"MAIL_PASSWORD", "UNSET", "PYTEST_CURRENT_TEST"}


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("DEBUG", "1", "1"),
        ("USE_AUTH", "true", "true"),
        ("AWS_REGION", "eu-central-1", "eu-central-1"),
        ("PGHOST", "db.example.org", "db.example.org"),
        ("GOOGLE_APPLICATION_CREDENTIALS", sys.executable, sys.executable),
        ("PGPASSWORD", "tiger", "[secret]"),
        ("AWS_SECRET_ACCESS_KEY", "/k3y/with/slashes", "[secret]"),
        ("ANYTHING", "long-enough-to-be-one", "[secret]"),
        ("SLACK_TOKEN_USER", "xoxp-1234-5678", "[secret]"),
        ("API_KEY_STAGE", "sk-12345678", "[secret]"),
        ("AUTH_MODE", "oauth", "oauth"),
        ("DOCKER_HOST", "tcp://ana:tiger@box", "tcp://ana:[secret]@box"),
    ],
)
def test_a_passed_value_is_blanked_unless_it_is_plainly_a_setting(name, value, shown):
    with own_secrets({name: value}):
        assert child_environment([name])[name] == value
        assert redact(value) == shown


def test_a_missing_program_is_named(tmp_path):
    with pytest.raises(Failure, match=r"Cannot start \./absent"):
        asyncio.run(run_command(["./absent"], folder=tmp_path))


def test_endless_output_is_cut_off(tmp_path):
    with pytest.raises(Failure, match="more than 1 MB"):
        python("while True: print('x' * 1000)", tmp_path)


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("\x1b[1;91mFAILED\x1b[0m\x1b(B 3", "FAILED 3"),
        ("\x1b]8;;https://example.org\x1b\\docs\x1b]8;;\x1b\\ \x1b]0;title\x07ok", "docs ok"),
        ("\x1b[?25l10%\r\x1b[K100%\r\ndone\r\n", "100%\ndone\n"),
        ("b\bbo\bold\t_\bu\a", "bold\tu"),
        ("[91m is text", "[91m is text"),
    ],
)
def test_output_is_read_as_a_terminal_would_show_it(tmp_path, printed, shown):
    assert asyncio.run(run_command(["cat"], folder=tmp_path, stdin=printed)) == shown


def test_a_program_that_may_not_be_run_is_told_from_a_missing_one(tmp_path):
    (tmp_path / "job").write_text("#!/bin/sh\n")
    with pytest.raises(Failure, match=r"Cannot start \./job: Permission denied"):
        asyncio.run(run_command(["./job"], folder=tmp_path))


# Job control puts the child in a process group of its own, as `timeout` does.
HOLDER = ["bash", "-c", "exec 3>alive; set -m; sleep 600 & echo started; $0"]


def with_holder(tmp_path, work):
    """What `work` returns, once every process that holds the pipe `alive` is gone."""
    os.mkfifo(tmp_path / "alive")

    async def both():
        async with asyncio.timeout(30):
            return await asyncio.gather(work(), in_thread((tmp_path / "alive").read_bytes))

    return asyncio.run(both())[0]


@pytest.mark.parametrize("has_proc", [True, False])
def test_cancelling_a_command_ends_its_children(tmp_path, monkeypatch, has_proc):
    if not has_proc:
        monkeypatch.setattr(sessions, "PROC", tmp_path / "absent")

    async def cancel():
        active = asyncio.Event()
        task = asyncio.create_task(run_command([*HOLDER, "wait"], folder=tmp_path, on_activity=active.set))
        await active.wait()
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert with_holder(tmp_path, cancel)


def test_a_command_ends_when_it_exits_and_what_it_left_is_killed(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(programs, "LINGER_SECONDS", 0.05)
    assert with_holder(tmp_path, lambda: run_command([*HOLDER, "true"], folder=tmp_path)) == "started\n"
    assert "processes_killed" in caplog.messages


def test_output_that_a_child_prints_just_after_the_exit_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "LINGER_SECONDS", 30)
    argv = ["sh", "-c", "(while kill -0 $$; do :; done; echo late) &"]
    assert asyncio.run(run_command(argv, folder=tmp_path)) == "late\n"


def test_no_child_outlives_a_killed_process_even_if_an_earlier_guardian_died(tmp_path):
    argv = [part.replace("$0", "kill -9 $PPID; wait") for part in HOLDER]
    code = f"""
import asyncio, pathlib
from watchbill.adapters.children import running
from watchbill.adapters.guardian import guardian
from watchbill.adapters.programs import run_command
async def main():
    await run_command(["true"], folder=pathlib.Path())
    assert guardian.process is None
    async with running(["cat"], pathlib.Path(), {{}}, max_output=0):
        guardian.process.kill()
        guardian.process.wait()
        await run_command({argv}, folder=pathlib.Path())
asyncio.run(main())
"""
    start = partial(subprocess.run, [sys.executable, "-c", code], cwd=tmp_path)
    assert with_holder(tmp_path, lambda: in_thread(start)).returncode == -9


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "own_checks.py").write_text("limit = 3\ndef double(n): return 2 * n\n")
    (tmp_path / "own_exit.py").write_text("raise SystemExit(3)")
    yield tmp_path
    sys.modules.pop("own_checks", None)


def test_a_function_beside_the_config_gets_the_arguments_that_it_accepts(folder):
    assert asyncio.run(run_call("own_checks:double", folder=folder, arguments={"n": 2, "other": 1})) == 4


def test_an_async_function_with_open_keywords_gets_all_arguments(tmp_path):
    async def echo(**given):
        return given

    assert asyncio.run(run_call(echo, folder=tmp_path, arguments={"n": 2})) == {"n": 2}


@pytest.mark.parametrize("reference", ["absent:f", "own_checks:absent", "own_checks:limit", "own_exit:f"])
def test_a_reference_that_cannot_be_loaded_is_named(folder, reference):
    with pytest.raises(Failure, match=reference):
        resolve(reference, folder)


@pytest.mark.parametrize("error", [ValueError, SystemExit, StopIteration, asyncio.CancelledError])
def test_whatever_a_function_raises_is_a_failure(tmp_path, error):
    def blocking():
        raise error

    async def awaited():
        raise error

    for function in (blocking, awaited):
        with pytest.raises(Failure, match=f"{function.__name__} raised .*{error.__name__}"):
            asyncio.run(run_call(function, folder=tmp_path))


def test_blocking_functions_do_not_wait_for_each_other(tmp_path):
    everyone = threading.Barrier(50, timeout=30)

    async def together():
        return await asyncio.gather(*(run_call(everyone.wait, folder=tmp_path) for _ in range(50)))

    assert sorted(asyncio.run(together())) == list(range(50))


def test_a_hung_function_can_be_given_up_and_lets_the_process_exit():
    code = (
        "import asyncio, threading; from watchbill.adapters.programs import run_call\n"
        "asyncio.run(asyncio.wait_for(run_call(threading.Event().wait, folder=None), 0.01))"
    )
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=30)
    assert ended.stderr.endswith("TimeoutError\n")
