import asyncio
import io
import json
import threading
from datetime import timedelta

import pytest

from watchbill.adapters.secrets import own_secrets, redact, remember
from watchbill.config.loading import parse_config
from watchbill.engine import effects
from watchbill.engine.inputs import Remember
from watchbill.service import performer
from watchbill.service.connections import Connections
from watchbill.service.driver import MAX_WAITING_COMMANDS, Driver
from watchbill.service.operations import Operations
from watchbill.service.performer import Performer
from watchbill.store.memory import MemoryStore
from watchbill.values import Message

PASSWORD = 'tiger "lily"/é'


def perform(folder, table, *wanted, timeout=None):
    config = parse_config(table, folder=folder)
    if timeout:
        limits = config.limits.model_copy(update={"source_timeout": timedelta(seconds=timeout)})
        config = config.model_copy(update={"limits": limits})

    async def all_at_once():
        doer = Performer(Connections(config, io.StringIO()), MemoryStore(), print)
        return await asyncio.gather(*map(doer.perform, wanted))

    return asyncio.run(all_at_once())


def script(text, **arguments):
    return effects.Execute("job", ("sh", "-c", text), None, arguments)


def call(function):
    return effects.Execute("job", None, function, {})


def checklist(folder, **given):
    table = {"models": {"m": {"api": "command", "command": ["true"]}}}
    table["routines"] = {"beat": {"every": "1h", "checklist": given}}
    return effects.ReadChecklist("beat", parse_config(table, folder=folder).routines["beat"].checklist, None)


def test_a_command_is_told_its_routine_run_and_slot(tmp_path):
    echo = 'echo "$WATCHBILL_ROUTINE $WATCHBILL_RUN ${WATCHBILL_SLOT-none}"'
    wanted = script(echo, routine="job", run="r1", slot="2030-01-01"), script(echo, routine="job", run="r2")
    assert [it.value for it in perform(tmp_path, {}, *wanted)] == ["job r1 2030-01-01\n", "job r2 none\n"]


@pytest.mark.parametrize("named", [{"password_env": "MAIL"}, {"password_file": "kept"}])
def test_a_secret_that_was_never_used_is_blanked_in_all_that_comes_back(tmp_path, named):
    (tmp_path / "kept").write_text(PASSWORD + "\n")
    wanted = (
        script("cat kept"),
        script("grep --color=always lily kept"),
        script("cat kept; echo more; cat kept >&2; exit 1"),
        call(lambda: {"password": PASSWORD}),
        call(lambda: json.dumps(PASSWORD)),
        call(lambda: {}[PASSWORD]),
        checklist(tmp_path, command=["cat", "kept"]),
        checklist(tmp_path, file="kept"),
    )
    with own_secrets({"MAIL": PASSWORD}):
        results = perform(tmp_path, {"mail": {"inbox": {"imap": "imaps://ana@127.0.0.1", **named}}}, *wanted)
    for result in results:
        told = f"{result.value} {result.failure and vars(result.failure)}"
        assert "[secret]" in told and "tiger" not in told


def test_a_secret_file_that_was_just_renewed_is_blanked(tmp_path):
    (tmp_path / "kept").write_text("old-one")
    table = {"mail": {"inbox": {"imap": "imaps://ana@127.0.0.1", "password_file": "kept"}}}
    with own_secrets({}):
        [result] = perform(tmp_path, table, script("cat kept; echo renewed | tee kept"))
    assert result.value == "[secret][secret]\n"


def test_old_tokens_are_forgotten_but_never_a_secret_of_the_config(tmp_path):
    with own_secrets({"MAIL": "tiger"}):
        perform(tmp_path, {"mail": {"inbox": {"imap": "imaps://ana@127.0.0.1", "password_env": "MAIL"}}})
        for number in range(1_100):
            remember(f"token-{number}.")
        assert redact("tiger token-0. token-1099.") == "[secret] token-0. [secret]"


def test_blanking_twice_changes_nothing():
    with own_secrets({}):
        remember("secret")
        assert redact(redact("a secret")) == "a [secret]"


@pytest.mark.parametrize(
    ("text", "cause", "shown"),
    [
        ("echo CRITICAL: full", ": CRITICAL: full", ""),
        ("echo CRITICAL: full; echo deprecated >&2", ": deprecated", "CRITICAL: full"),
        ("echo CRITICAL: full; seq 5000", ": 5000", "CRITICAL: full"),
        ("true", ".", ""),
    ],
)
def test_a_failed_command_shows_what_it_printed_with_one_line_in_the_cause(tmp_path, text, cause, shown):
    [result] = perform(tmp_path, {}, script(f"{text}; exit 2"))
    assert result.failure.cause == f"sh exited with code 2{cause}"
    assert shown in result.failure.remedy and bool(shown) == bool(result.failure.remedy)
    assert len(result.failure.remedy) < 1_100


def test_messages_go_in_order_and_their_wait_for_a_turn_is_no_timeout(tmp_path):
    class Slow:
        async def send(self, message):
            await asyncio.sleep(60 if message.key == "0" else 0)
            arrived.append(message.key)

    arrived, keys = [], [str(number) for number in range(30)]
    sends = (effects.Send("phone", Message(key, "notify", "Title", "Text")) for key in keys)
    first, *rest = perform(tmp_path, {"channels": {"phone": {"adapter": Slow()}}}, *sends, timeout=0.3)
    assert first.failure.kind == "transient"
    assert arrived == keys[1:] and not any(result.failure for result in rest)


def test_only_so_many_checklists_are_read_at_once(tmp_path):
    async def read():
        reading.append(None)
        await asyncio.sleep(0.01)
        counts.append(len(reading))
        reading.pop()

    reading, counts = [], []
    one = checklist(tmp_path, call=read)
    perform(tmp_path, {}, *[one] * 200)
    assert len(counts) == 200 and max(counts) <= performer.AT_ONCE[effects.ReadChecklist]


def test_a_commit_needs_no_new_thread(tmp_path, monkeypatch):
    class Watched(MemoryStore):
        def commit(self, commit):
            committers.add(threading.current_thread())
            super().commit(commit)

    async def drive():
        table = {"routines": {"job": {"every": "1h", "command": ["true"]}}}
        async with Driver(parse_config(table, folder=tmp_path), Watched(), "serve") as driver:
            await driver.command(Remember())
            monkeypatch.setattr(threading.Thread, "start", None)
            await Operations(driver).pause("job")
            monkeypatch.undo()

    committers = set()
    asyncio.run(drive())
    assert [thread.name.startswith("watchbill-commit") for thread in committers] == [True]


def test_a_crowd_of_commands_reaches_the_engine_in_bounded_ticks(tmp_path):
    async def drive():
        async with Driver(parse_config({}, folder=tmp_path), MemoryStore(), "serve") as driver:
            with driver.listening(lambda tick: sizes.append(len(tick.answers))):
                await asyncio.gather(*(driver.command(Remember()) for _ in range(1_200)))

    sizes = []
    asyncio.run(drive())
    assert (sum(sizes), max(sizes)) == (1_200, MAX_WAITING_COMMANDS)
