"""Each channel against a server on loopback."""

import asyncio
import base64
import hmac
import io
import json
import logging
import socket
import subprocess
import sys
import threading
from dataclasses import replace

import httpx
import pytest

from tests.support.cli import eventually, serving, watchbill
from tests.support.model_server import DROP, Answer, ModelServer
from watchbill.adapters import sessions
from watchbill.adapters.channels import open_channel, push, push_sender
from watchbill.config.channels import ChannelConfig
from watchbill.values import Failure, Message

MESSAGE = Message("home-m1", "notify", "Report", "It is <b>réady</b>.", "job", link="http://127.0.0.1/job")


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def send(*messages, **config):
    console = io.StringIO()

    async def in_turn():
        channel = open_channel(ChannelConfig(**config), console)
        for message in messages or [MESSAGE]:
            await channel.send(message)

    asyncio.run(in_turn())
    return console.getvalue()


def failure_of(**config):
    with pytest.raises(Failure) as raised:
        send(**config)
    return raised.value


def failure_without_child(url=None, **config):
    """Quicker, for a test with many cases."""
    if url is None:
        return failure_of(**config)
    with pytest.raises(Failure) as raised:
        list(push_sender.notify(url, MESSAGE.title, MESSAGE.text, MESSAGE.link))
    return raised.value


def webhook(server):
    return {"webhook": f"{server.url}/hush"}


def apprise(server):
    return {"url": server.url.replace("http", "json") + "/hush"}


def ntfy(server):
    return {"url": server.url.replace("http", "ntfy") + "?mode=private"}


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Done.", "[notify] Report\n  Done.\n"),
        ("Report: done.\nMore.", "[notify] Report: done.\n  More.\n"),
        ("Reporters came.", "[notify] Report\n  Reporters came.\n"),
    ],
)
def test_the_console_shows_a_title_once(text, shown):
    assert send(replace(MESSAGE, text=text), console=True) == shown


@pytest.mark.parametrize("secret", ["a key", "whsec_YSBrZXk="])
def test_a_webhook_is_signed_and_carries_its_key(secret, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", secret)
    with ModelServer(Answer(status=204)) as server:
        send(**webhook(server), secret_env="HOOK_SECRET")
    [request] = server.requests
    signed = f"home-m1.{request.headers['webhook-timestamp']}.{json.dumps(request.body)}".encode()
    signature = base64.b64encode(hmac.digest(b"a key", signed, "sha256")).decode()
    assert request.headers["webhook-signature"] == f"v1,{signature}"
    assert request.headers["webhook-id"] == request.headers["Idempotency-Key"] == request.body["id"]
    assert (request.body["text"], request.body["link"]) == (MESSAGE.text, MESSAGE.link)


@pytest.mark.parametrize("secret", ["", "whsec_not base64"])
def test_nothing_is_sent_unsigned_for_want_of_a_secret(secret, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", secret)
    with ModelServer(Answer()) as server:
        assert failure_of(**webhook(server), secret_env="HOOK_SECRET").kind != "transient"
    assert not server.requests


@pytest.mark.parametrize("channel", [webhook, apprise])
def test_a_channel_passes_on_the_wait_that_was_asked_for(channel):
    with ModelServer(Answer(status=429, headers={"Retry-After": "120"})) as server:
        assert failure_of(**channel(server)).wait == 120


def test_a_webhooks_response_body_is_not_awaited():
    with ModelServer(Answer(headers={"Content-Length": 10**12})) as server:
        send(**webhook(server))
    assert len(server.requests) == 1


@pytest.mark.parametrize("channel", [webhook, apprise, ntfy])
@pytest.mark.parametrize(
    ("status", "kind"),
    [(code, "fatal") for code in (307, 400, 401, 404)]
    + [(code, "transient") for code in (408, 425, 429, 503)],
)
def test_a_status_is_permanent_or_passing_and_no_redirect_is_followed(channel, status, kind):
    with ModelServer(Answer({"code": status * 100 + 1}, status, {"Location": "/other"})) as server:
        failure = failure_without_child(**channel(server))
    assert (failure.kind, len(server.requests)) == (kind, 1)
    assert f"HTTP {status}" in failure.cause


@pytest.mark.parametrize("channel", [webhook, apprise])
@pytest.mark.parametrize("answer", [DROP, Answer(b"hush", 500)])
def test_a_passing_failure_leaves_the_address_out_of_cause_and_log(channel, answer, caplog):
    caplog.set_level(logging.DEBUG)
    with ModelServer(answer) as server:
        failure = failure_of(**channel(server))
    assert failure.kind == "transient"
    assert "hush" not in failure.cause + failure.remedy + caplog.text


@pytest.mark.parametrize("url", ["nosuch://hush", "json://", "hush"])
def test_an_unusable_url_is_refused_for_good_and_not_quoted(url, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("PUSH_URL", url)
    failure = failure_of(url_env="PUSH_URL")
    assert failure.kind == "fatal"
    assert "hush" not in failure.cause + failure.remedy + caplog.text


def test_a_push_is_plain_text_with_its_link_and_no_icon():
    with ModelServer(Answer()) as server:
        send(**ntfy(server))
    [request] = server.requests
    assert request.body == {"topic": "v1", "title": "Report", "message": f"{MESSAGE.text}\n\n{MESSAGE.link}"}
    assert not {"X-Icon", "X-Markdown"} & set(request.headers)


@pytest.mark.parametrize("markup", ["html", "markdown"])
def test_text_is_escaped_for_a_service_that_reads_markup(markup):
    with ModelServer(Answer()) as server:
        send(url=f"{apprise(server)['url']}?format={markup}")
    assert "<b>" not in server.requests[0].body["message"]


@pytest.mark.parametrize(("channel", "most"), [(ntfy, 4096), (apprise, 4 * 32768)])
@pytest.mark.parametrize("unit", ["é", "🙂", "word ", "one whole line\n"])
def test_a_text_too_long_for_the_service_arrives_whole_in_numbered_parts(channel, most, unit):
    text = unit * (40_000 // len(unit)) + "end"
    with ModelServer(Answer()) as server:
        list(push_sender.notify(channel(server)["url"], "Report", text, MESSAGE.link))
    bodies = [request.body["message"] for request in server.requests]
    assert "".join("".join(bodies).split()) == "".join(f"{text}{MESSAGE.link}".split())
    assert all(body.startswith(unit) and len(body.encode()) < most for body in bodies[:-1])
    assert bodies[-1].endswith(MESSAGE.link)
    assert server.requests[1].body["title"] == f"Report (2/{len(bodies)})"


def test_a_retry_goes_on_with_the_part_that_failed():
    async def twice(server):
        channel = open_channel(ChannelConfig(**ntfy(server)), io.StringIO())
        long = replace(MESSAGE, text="word " * 2_000)
        with pytest.raises(Failure):
            await channel.send(long)
        await channel.send(long)

    with ModelServer(Answer(), Answer(status=503), Answer()) as server:
        asyncio.run(twice(server))
    assert [request.body["title"] for request in server.requests] == [f"Report ({n}/3)" for n in (1, 2, 2, 3)]


def test_a_message_of_too_many_parts_is_refused_before_any_is_sent():
    with ModelServer(Answer()) as server, pytest.raises(Failure, match="over 200 parts"):
        list(push_sender.notify(ntfy(server)["url"], "Report", "x" * 900_000, ""))
    assert not server.requests


def test_a_blocked_console_holds_up_no_loop_and_a_retry_prints_no_second_copy():
    class Blocked(io.StringIO):
        def write(self, text):
            unblocked.wait(30)
            return super().write(text)

    async def give_up_and_retry():
        channel, messages = open_channel(ChannelConfig(console=True), console), (MESSAGE, second)
        for message in messages:
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(channel.send(message), 0.01)
        unblocked.set()
        for message in reversed(messages):
            await channel.send(message)

    unblocked, console, second = threading.Event(), Blocked(), replace(MESSAGE, key="m2", title="Second")
    asyncio.run(give_up_and_retry())
    assert [line for line in console.getvalue().splitlines() if line[0] == "["] == [
        "[notify] Report",
        "[notify] Second",
    ]


def test_the_sender_gets_no_secret_of_the_environment(monkeypatch):
    code = "import json, os; input(); print(json.dumps({'cause': ' '.join(os.environ)}))"
    monkeypatch.setattr(push.reach, "python_module", lambda _: (sys.executable, "-c", code))
    monkeypatch.setenv("MAIL_PASSWORD", "hush")
    names = failure_of(url="json://127.0.0.1/").cause.split()
    assert "no_proxy" in names and "MAIL_PASSWORD" not in names


def stand_in_sender(monkeypatch, tmp_path):
    """Notes its process and each title. It exits on "die", and never answers "hang"."""
    code = f"""
import json, os, sys, time
for line in sys.stdin:
    title = json.loads(line)["title"]
    print(os.getpid(), title, file=open({str(tmp_path / "sent")!r}, "a"), flush=True)
    {{"die": sys.exit, "hang": lambda: time.sleep(60)}}.get(title, int)()
    print("null", flush=True)
"""
    monkeypatch.setattr(push.reach, "python_module", lambda _: (sys.executable, "-c", code))
    (tmp_path / "sent").touch()
    return lambda: [line.split() for line in (tmp_path / "sent").read_text().splitlines()]


def test_pushes_in_a_row_share_one_process_that_is_gone_after_the_last(monkeypatch, tmp_path):
    sent = stand_in_sender(monkeypatch, tmp_path)
    monkeypatch.setattr(push, "IDLE_SECONDS", 0.01)

    async def three():
        channel = open_channel(ChannelConfig(url="json://127.0.0.1/hush"), io.StringIO())
        for _ in range(3):
            await channel.send(MESSAGE)
        (pid,) = {int(pid) for pid, _ in sent()}
        await asyncio.to_thread(eventually, lambda: not sessions.members([pid]))

    asyncio.run(three())
    assert len(sent()) == 3


@pytest.mark.parametrize(("title", "error"), [("die", Failure), ("hang", asyncio.CancelledError)])
def test_a_push_that_dies_or_is_given_up_does_not_hold_up_the_next(title, error, monkeypatch, tmp_path):
    sent = stand_in_sender(monkeypatch, tmp_path)

    async def both():
        channel = open_channel(ChannelConfig(url="json://127.0.0.1/hush"), io.StringIO())
        first = asyncio.create_task(channel.send(replace(MESSAGE, title=title)))
        if title == "hang":
            await asyncio.to_thread(eventually, sent)
            first.cancel()
        with pytest.raises(error) as raised:
            await first
        assert getattr(raised.value, "kind", "transient") == "transient"
        await channel.send(MESSAGE)

    asyncio.run(both())
    assert len({pid for pid, _ in sent()}) == 2


@pytest.fixture
def ntfy_server(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"

    def is_up():
        assert process.poll() is None
        try:
            return httpx.get(f"http://{address}/v1/health").is_success
        except httpx.TransportError:
            return False

    argv = ["ntfy", "serve", "--listen-http", address, "--web-root", "disable"]
    with subprocess.Popen(argv, cwd=tmp_path) as process:
        try:
            eventually(is_up)
            yield address
        finally:
            process.kill()


@pytest.mark.live
@pytest.mark.parametrize(
    "text", ["The *report* is réady.", "é" * 6000, "x" * 9000], ids=["short", "wide", "long"]
)
def test_a_notification_is_read_back_from_a_real_ntfy_server(ntfy_server, tmp_path, text):
    (tmp_path / "watchbill.toml").write_text(f"""
[channels.phone]
url = "ntfy://{ntfy_server}/topic?mode=private"
[routines.job]
cron = "0 0 1 1 *"
command = ["echo", "{text}"]
""")
    with serving(tmp_path) as service:
        assert watchbill(tmp_path, "run", "job").code == 0
        eventually(lambda: not watchbill(tmp_path, "status", "--json").json()["deliveries"])
        polled = httpx.get(f"http://{ntfy_server}/topic/json?poll=1").text
    pushed = [json.loads(line) for line in polled.splitlines()]
    link = f"{service.url.rstrip('/')}/routines/job"
    assert pushed[0]["title"].startswith("job")
    assert "".join(part["message"] for part in pushed) == f"{text}\n\n{link}"
    assert not any({"icon", "content_type", "attachment"} & set(part) for part in pushed)
