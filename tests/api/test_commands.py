"""The command line, as a client of the service."""

import re
import tempfile
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import httpx
import pytest

from tests.support.cli import serving, watchbill
from tests.support.model_server import ModelServer, calls, says
from watchbill.service import address
from watchbill.service.arguments import MAX_BYTES

CONFIG = """
models.small = {{ api = "openai", model = "tiny", base_url = "{url}" }}
bots = {{ ada = {{ assistant = true }}, bo = {{}} }}
routines.echo = {{ every = "1h", command = ["echo", "hello"] }}
routines.broken = {{ every = "1h", command = ["false"] }}
routines.asker = {{ every = "1h", prompt = "Ask me.", grant = "question" }}
"""
REF = object()
"""The ref that the last command printed."""
STORY = [
    *(["run", name] for name in ("echo", "broken", "nobody", "", "..", "a/b", "a?b#c%2F", "x" * 70_000)),
    *(["run", "asker"], ["approve", REF], ["answer", REF, "Blue"], ["answer", REF, "Again"]),
    *(["run", "asker"], ["deny", REF, "No."], ["approve", "nonsense"]),
    *(["run", "asker"], ["status"], ["stop", "asker"], ["stop", "asker"]),
    *(
        ["pause", "echo"],
        ["run", "echo"],
        ["resume", "echo"],
        ["assign", "asker", "bo"],
        ["assign", "asker", "x"],
    ),
    *(["add", "mine", "every=2h", "prompt=Grüße"], ["change", "mine", "every=3h"], ["delete", "mine"]),
    *(["add", "mine", "evry=1h"], ["add", "mine", "command=" + "[" * 5_000], ["delete", "echo"], ["prune"]),
    *(["ask", "ada", text] for text in ("Hello", "", "caf\udce9", "x" * 100_001, "x" * MAX_BYTES)),
    ["ask", "ada", "Hello", "--room", "lobby"],
    *(["emit", "unheard", "--data", data] for data in ("null", "NaN", '"\\ud800"', "[" * 40 + "]" * 40)),
    *(["dismiss", "nothing"], ["draft", "nothing"], ["brief"], ["incidents"], ["why", "nobody"]),
    *(["runs", "echo"], ["runs", "nobody"], ["runs", ""], ["runs", "--limit", "0"]),
]
VARYING = re.compile(r"\d{4}-\d\d-\d\d(T[\d:.]+(Z|\+00:00))?|(?<=\d)-[0-9a-f]{8}\b|\d\d:\d\d")
"""Times, and the random part of ids."""


def reply(request):
    asked = request.body["messages"][-1]["content"] == "Ask me."
    return calls("ask_person", question="Which?") if asked else says("Seen.")


def tell_story(model, up):
    told, ref = [], None
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        (home / "watchbill.toml").write_text(CONFIG.format(url=model.url))
        with serving(home) if up else nullcontext():
            for step in STORY:
                code, stdout, stderr = watchbill(
                    home, *(ref if word is REF else word for word in step), "--json"
                )
                ref = next(iter(re.findall(r"run:[\w-]+:\d+", stdout)), ref)
                # With the service down, the console channel's messages are on stderr too.
                errors = re.findall(r"^watchbill: .*", stderr.replace(folder, "HOME"), re.MULTILINE)
                told.append((str(step)[:60], code, [VARYING.sub("…", text) for text in (stdout, *errors)]))
    return told


def test_each_command_gives_the_same_result_with_the_service_up_and_down():
    with ModelServer(reply) as model:
        down, up = tell_story(model, up=False), tell_story(model, up=True)
    assert {code for _, code, _ in down} == {0, 1, 2}
    for without_service, with_service in zip(down, up, strict=True):
        assert without_service == with_service


@pytest.fixture
def answering(tmp_path):
    """A home whose published service gives these answers in turn."""

    def publish(*answers):
        (tmp_path / "watchbill.toml").touch()
        address.publish(tmp_path, address.Address("http://127.0.0.1:1", "ours"))
        transport = httpx.MockTransport(lambda _: next(script))
        script = iter(answers)
        return patch(
            "httpx.HTTPTransport.handle_request", lambda _, request: transport.handle_request(request)
        )

    return publish


HEALTHY = {"status": "ok", "instance": "ours"}


def test_a_service_whose_ticks_have_stopped_is_not_taken_for_one_that_is_down(tmp_path, answering):
    with answering(httpx.Response(503, json=HEALTHY | {"status": "stalled"})):
        code, stdout, stderr = watchbill(tmp_path, "status")
    assert (code, stdout, "its ticks have stopped" in stderr) == (1, "", True)


def test_a_stranger_on_the_port_is_sent_no_token(tmp_path, answering):
    with answering(httpx.Response(200, json=HEALTHY | {"instance": "theirs"})):
        assert watchbill(tmp_path, "runs", "--json").json() == []


def test_a_command_waits_out_the_rate_limit(tmp_path, answering):
    limited = httpx.Response(429, json={"detail": "Too many."}, headers={"Retry-After": "7"})
    with (
        answering(httpx.Response(200, json=HEALTHY), limited, httpx.Response(200, json=["listed"])),
        patch("time.sleep") as sleep,
    ):
        assert watchbill(tmp_path, "runs", "--json").json() == ["listed"]
    sleep.assert_called_once_with(7)
