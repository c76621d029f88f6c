import asyncio
import os
import signal
import socket
import sys
from datetime import date

import pytest

from tests.support.cli import eventually
from tests.support.mcp_server import COMMAND, TOKEN, calls_seen, http_server
from tests.support.model_server import Answer, ModelServer
from watchbill.adapters.tools import limits, open_toolset
from watchbill.config.tools import ToolConfig
from watchbill.values import Failure, ToolSpec


@pytest.fixture
def run():
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def opened(run, tmp_path):
    toolsets = []

    def open_one(**entry):
        toolsets.append(open_toolset("desk", ToolConfig(**entry), tmp_path))
        return toolsets[-1]

    yield open_one
    for toolset in toolsets:
        run(toolset.close())


def book(day: date, json: int = 2):
    """Book a table."""
    return {"weekday": day.strftime("%A"), "seats": json}


def test_a_function_is_a_writer_named_after_its_entry_and_described_by_its_signature(run, opened):
    [spec] = run(opened(call=book).tools())
    assert (spec.name, spec.description, spec.writes) == ("desk", "Book a table.", True)
    assert spec.parameters["required"] == ["day"]
    assert spec.parameters["properties"]["json"]["type"] == "integer"
    assert run(opened(call=book, description="Other.").tools())[0].description == "Other."


def test_a_function_gets_typed_arguments_and_bad_ones_are_a_result(run, opened):
    toolset = opened(call=book)
    assert run(toolset.call("desk", {"day": "2026-03-02"})) == '{"weekday":"Monday","seats":2}'
    result = run(toolset.call("desk", {"day": "soon", "colour": "red"}))
    assert result.startswith("Error: desk was not called. day: ")
    assert "colour" in result


def test_a_function_may_be_async_and_its_text_is_made_storable(run, opened):
    async def echo(**given):
        return given["word"] + "\ud800"

    assert run(opened(call=echo).call("desk", {"word": "hi"})) == "hi?"


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: sys.exit(3), "raised SystemExit"),
        (lambda: object(), "neither text nor JSON"),
        (lambda: "x" * 2_000_000, "over 1,000,000 characters"),
        (lambda only, /: "", "cannot be described"),
    ],
)
def test_a_function_that_misbehaves_fails_plainly(run, opened, function, cause):
    with pytest.raises(Failure, match=cause):
        run(opened(call=function).call("desk", {}))


class Own:
    def __init__(self, listed=None):
        self.listed = listed or [ToolSpec("look", writes=False), ToolSpec("plan"), ToolSpec("pay")]

    async def tools(self):
        return self.listed

    async def call(self, name, arguments):
        return sys.exit(1) if name == "pay" else 7

    async def close(self):
        raise OSError


def test_the_config_marks_the_tools_of_an_own_toolset(run, opened):
    look, plan, pay = run(opened(adapter=Own(), needs_approval=["pay"], schedules=["plan"]).tools())
    assert look.writes
    assert (plan.schedules, plan.needs_approval) == (True, False)
    assert (pay.schedules, pay.needs_approval) == (False, True)
    specs = run(opened(adapter=Own(), trusted=True, read_only=["plan"]).tools())
    assert [spec.writes for spec in specs] == [False, False, True]


@pytest.mark.parametrize("key", ["read_only", "needs_approval", "schedules"])
def test_a_name_that_the_toolset_lacks_is_a_failure(run, opened, key):
    with pytest.raises(Failure, match=f"no tool 'pai', which its {key} names") as raised:
        run(opened(adapter=Own(), **{key: ["pai"]}).tools())
    assert raised.value.remedy == "Did you mean 'pay'?"


def test_an_own_toolset_that_misbehaves_fails_plainly(run, opened):
    for asked, cause in [
        (opened(adapter=Own(["look"])).tools(), "other than tools"),
        (opened(adapter=Own([ToolSpec("same")] * 501)).tools(), "over 500 tools"),
        (opened(adapter=Own()).call("look", {}), "int, not text"),
        (opened(adapter=Own()).call("pay", {}), "raised SystemExit"),
    ]:
        with pytest.raises(Failure, match=cause):
            run(asked)


def test_a_missing_sdk_names_the_extra(opened, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(Failure, match="not installed") as raised:
        opened(command=COMMAND)
    assert "watchbill[mcp]" in raised.value.remedy


def test_a_server_is_paged_gets_only_passed_variables_and_is_closed(run, opened, monkeypatch, capfd):
    monkeypatch.setenv("PASSED", "yes")
    monkeypatch.setenv("KEPT_BACK", "no")
    toolset = opened(command=COMMAND, pass_env=["PASSED"])
    assert [spec.writes for spec in run(toolset.tools())] == [True] * 9
    assert run(toolset.call("env_get", {"name": "PASSED"})) == "yes"
    assert run(toolset.call("env_get", {"name": "KEPT_BACK"})) == "unset"
    assert run(toolset.call("refuse", {})) == "Error: No such page."
    pid = int(run(toolset.call("pid", {})))
    with pytest.raises(Failure, match="over 1,000,000 characters"):
        run(toolset.call("huge", {}))
    with pytest.raises(Failure, match="not valid MCP"):
        run(toolset.call("garbage", {}))
    run(toolset.close())
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    assert capfd.readouterr().err == ""


def test_a_server_that_dies_is_started_again_and_its_call_is_not_repeated(run, opened, tmp_path):
    toolset = opened(command=COMMAND)
    os.kill(int(run(toolset.call("pid", {}))), signal.SIGKILL)
    assert run(toolset.tools())
    with pytest.raises(Failure, match="out of cheese"):
        run(toolset.call("crash", {}))
    assert run(toolset.call("send", {"text": "hi"})) == "Sent hi"
    assert calls_seen(tmp_path) == ["pid", "crash", "send hi"]


def test_a_server_stuck_in_a_cancelled_call_is_replaced(run, opened, tmp_path):
    toolset = opened(command=COMMAND)

    async def give_up():
        call = asyncio.create_task(toolset.call("hang", {}))
        await asyncio.to_thread(eventually, lambda: "hang" in calls_seen(tmp_path))
        call.cancel()
        await asyncio.wait([call])

    stuck = run(toolset.call("pid", {}))
    run(give_up())
    assert run(toolset.call("pid", {})) != stuck
    run(toolset.close())
    with pytest.raises(ProcessLookupError):
        os.kill(int(stuck), 0)


def test_a_tool_list_without_end_is_a_failure(run, opened, monkeypatch):
    monkeypatch.setenv("ENDLESS", "1")
    with pytest.raises(Failure, match="over 100 pages"):
        run(opened(command=COMMAND, pass_env=["ENDLESS"]).tools())


def test_a_server_that_cannot_start_says_why_without_its_secret(run, opened, monkeypatch):
    with pytest.raises(Failure, match="cannot be started: No such file"):
        run(opened(command=["./missing"]).tools())
    monkeypatch.setenv("DESK_KEY", "key-of-the-desk")
    with pytest.raises(Failure, match=r"bad key \[secret\]"):
        run(opened(command=["sh", "-c", "echo bad key $DESK_KEY >&2"], pass_env=["DESK_KEY"]).tools())


def test_a_server_that_writes_without_end_is_stopped(run, opened):
    with pytest.raises(Failure, match="over 16 MB"):
        run(opened(command=["head", "-c", "20000000", "/dev/zero"]).tools())


def test_an_http_answer_is_not_read_past_the_limit(run, opened, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MESSAGE_BYTES", 1_000)
    with ModelServer(Answer({"filler": "x" * 2_000})) as server, pytest.raises(Failure, match="over 16 MB"):
        run(opened(url=server.url).tools())


def test_a_server_that_never_greets_times_out(run, opened, monkeypatch):
    monkeypatch.setattr(limits, "CONNECT_SECONDS", 0.2)
    with pytest.raises(Failure, match="did not answer in time"):
        run(opened(command=["sh", "-c", "echo garbage; cat > /dev/null; exit"]).tools())


def test_an_http_server_needs_its_token_and_its_hints_count_if_trusted(run, opened, monkeypatch, tmp_path):
    with http_server(tmp_path) as url:
        monkeypatch.setenv("DESK_TOKEN", "an-outdated-token")
        toolset = opened(url=url, token_env="DESK_TOKEN", trusted=True)
        with pytest.raises(Failure, match="HTTP 401") as raised:
            run(toolset.tools())
        assert raised.value.kind == "signed_out"
        monkeypatch.setenv("DESK_TOKEN", TOKEN)
        assert [spec.name for spec in run(toolset.tools()) if not spec.writes] == ["weather"]
        assert run(toolset.call("send", {"text": "hi"})) == "Sent hi"
        with pytest.raises(Failure, match="stopped"):
            run(toolset.call("crash", {}))
    assert calls_seen(tmp_path) == ["send hi", "crash"]


def test_an_http_server_that_is_down_is_a_passing_failure(run, opened):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(Failure, match="cannot be reached") as raised:
            run(opened(url=f"http://127.0.0.1:{unheard.getsockname()[1]}/mcp").tools())
    assert raised.value.kind == "transient"
