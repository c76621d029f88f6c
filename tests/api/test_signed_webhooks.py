"""Webhooks that prove themselves by a signature. The two vectors are those that the schemes publish."""

import base64
import hmac
import json
import logging
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from io import StringIO
from urllib.parse import urlencode

import httpx
import pytest

from tests.support.api import bearer, refusal
from tests.support.cli import serving
from tests.support.driving import Clock
from watchbill.adapters.secrets import learn, own_secrets, redact
from watchbill.config.loading import parse_config
from watchbill.errors import ConfigError
from watchbill.service.api import build_app
from watchbill.service.doctor import examine
from watchbill.service.driver import Driver
from watchbill.service.operations import Operations
from watchbill.service.tokens import Tokens
from watchbill.store.memory import MemoryStore

pytestmark = pytest.mark.anyio

GITHUB = "It's a Secret to Everybody"
GITHUB_VECTOR = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
STANDARD = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
SENT_AT, BODY = 1614265330, b'{"test": 2432232314}'
STANDARD_VECTOR = {
    "content-type": "application/json",
    "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
    "webhook-timestamp": str(SENT_AT),
    "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
}
WEBHOOKS = {
    "push": {"signature": "github", "secret_env": "HUB"},
    "invoice.paid": {"signature": "standard", "secret_env": "BILLING"},
}
PUSH, PAID = "/v1/webhooks/push", "/v1/webhooks/invoice.paid"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def secrets(monkeypatch):
    monkeypatch.setenv("HUB", GITHUB)
    monkeypatch.setenv("BILLING", STANDARD)


@asynccontextmanager
async def reached(home, webhooks=WEBHOOKS, off_by=0, host="127.0.0.1", **config):
    """A client with no token, and a function that gives the stored events. The routines are paused."""
    clock = Clock()
    clock.now = datetime.fromtimestamp(SENT_AT + off_by, UTC)
    routines = {f"on-{n}": {"on": event, "command": ["true"]} for n, event in enumerate(WEBHOOKS)}
    parsed = parse_config({"webhooks": webhooks, "routines": routines, **config}, folder=home)
    async with Driver(parsed, MemoryStore(), "serve", clock=clock) as driver:
        for name in routines:
            await Operations(driver).pause(name)
        app = build_app(Operations(driver), Tokens(home), clock=lambda: 0)
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(
            transport=transport, base_url="http://127.0.0.1", headers={"Host": host}
        ) as client:
            yield client, lambda: list(driver.engine.view.tables.named_events.values())


def from_github(body, secret=GITHUB, **headers):
    signature = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    named = {f"x-github-{name}": value for name, value in headers.items()}
    return {"content": body, "headers": {"x-hub-signature-256": signature, **named}}


def from_standard(id, at=SENT_AT):
    key = base64.b64decode(STANDARD.removeprefix("whsec_"))
    signature = base64.b64encode(hmac.digest(key, f"{id}.{at}.".encode() + BODY, "sha256")).decode()
    headers = {"webhook-id": id, "webhook-timestamp": str(at), "webhook-signature": f"v1,{signature}"}
    return {"content": BODY, "headers": headers}


async def test_the_published_vectors_pass_and_their_events_are_confined(tmp_path):
    async with reached(tmp_path) as (client, stored):
        await client.post(PUSH, content=b"Hello, World!", headers={"X-Hub-Signature-256": GITHUB_VECTOR})
        await client.post(PAID, content=BODY, headers=STANDARD_VECTOR)
        assert [(event.name, event.data, event.confined) for event in stored()] == [
            ("push", "Hello, World!", True),
            ("invoice.paid", {"test": 2432232314}, True),
        ]


@pytest.mark.parametrize(
    ("path", "sent"),
    [
        (PUSH, {"content": b"{}"}),
        (PUSH, from_github(b"{}", "another secret")),
        (PUSH, from_github(b"{}") | {"content": b"{ }"}),
        (PUSH, {"content": b"{}", "headers": {"x-hub-signature-256": b"sha256=\xe9"}}),
        (PUSH, {"content": BODY, "headers": STANDARD_VECTOR}),
        (PUSH, from_github(b"{}", "another secret", event="ping")),
        (PAID, {"content": BODY + b"\n", "headers": STANDARD_VECTOR}),
        (PAID, {"content": BODY, "headers": STANDARD_VECTOR | {"webhook-id": "msg_2"}}),
        (PAID, {"content": BODY, "headers": STANDARD_VECTOR | {"webhook-timestamp": str(SENT_AT + 1)}}),
        (PAID, {"content": BODY, "headers": STANDARD_VECTOR | {"webhook-signature": "v1,"}}),
        (PAID, from_standard("msg_1", "soon")),
        (PAID, from_standard("msg.1")),
        (PAID, from_standard("")),
        ("/v1/webhooks/undeclared", from_github(b"{}")),
        ("/v1/events/push", from_github(b"{}")),
    ],
)
async def test_what_is_not_signed_as_declared_is_refused(tmp_path, path, sent):
    async with reached(tmp_path) as (client, stored):
        assert (refusal(await client.post(path, **sent))[0], stored()) == (401, [])


@pytest.mark.parametrize(("off_by", "count"), [(-301, 0), (-300, 1), (300, 1), (301, 0)])
async def test_a_timestamp_may_be_five_minutes_off(tmp_path, off_by, count):
    async with reached(tmp_path, off_by=off_by) as (client, stored):
        response = await client.post(PAID, content=BODY, headers=STANDARD_VECTOR)
        assert (response.is_success, len(stored())) == (bool(count), count)


async def test_a_replay_counts_once_whatever_its_unsigned_headers_say(tmp_path):
    async with reached(tmp_path) as (client, stored):
        for number, at in enumerate((SENT_AT, SENT_AT, SENT_AT + 5)):
            github, standard = from_github(b'{"n": 1}', delivery=f"d{number}"), from_standard("msg_1", at)
            github["headers"]["webhook-id"] = standard["headers"]["idempotency-key"] = f"k{number}"
            answers = await client.post(PUSH, **github), await client.post(PAID, **standard)
            assert [each.json()["duplicate"] for each in answers] == [number > 0] * 2
        await client.post(PUSH, **from_github(b'{"n": 2}', delivery="d3"))
        assert [event.name for event in stored()] == ["push", "invoice.paid", "push"]


async def test_githubs_form_gives_the_same_data_as_its_json(tmp_path):
    data = {"ref": "a+b & c=é%"}
    async with reached(tmp_path) as (client, stored):
        for body in (json.dumps(data), urlencode({"payload": json.dumps(data, ensure_ascii=False)})):
            await client.post(PUSH, **from_github(body.encode()))
        assert [event.data for event in stored()] == [data, data]


@pytest.mark.parametrize("headers", [{"event": "ping"}, {"event": "push"}])
async def test_githubs_ping_is_answered_and_starts_nothing(tmp_path, headers):
    async with reached(tmp_path) as (client, stored):
        response = await client.post(PUSH, **from_github(b'{"zen": "Be brief.", "hook_id": 7}', **headers))
        assert (response.status_code, response.json(), stored()) == (200, {"event": "push", "ping": True}, [])


async def test_any_of_a_senders_signatures_may_match(tmp_path):
    listed = f"v1a,b2xk v1,b2xk {STANDARD_VECTOR['webhook-signature']}"
    async with reached(tmp_path) as (client, stored):
        await client.post(PAID, content=BODY, headers=STANDARD_VECTOR | {"webhook-signature": listed})
        assert len(stored()) == 1


async def test_the_old_secret_passes_too_and_a_changed_file_counts_at_once(tmp_path):
    (tmp_path / "new").write_text("the second secret\n")
    webhooks = {"push": {"signature": "github", "secret_file": "new", "old_secret_env": "HUB"}}
    async with reached(tmp_path, webhooks) as (client, _):

        async def passing():
            tried = (GITHUB, "the second secret", "the third secret")
            return [(await client.post(PUSH, **from_github(b"{}", each))).is_success for each in tried]

        assert await passing() == [True, True, False]
        (tmp_path / "new").write_text("the third secret")
        assert await passing() == [True, False, True]


async def test_a_public_name_opens_the_signed_route_and_nothing_else(tmp_path):
    async with reached(tmp_path, host="hooks.example.com") as (client, stored):
        owner = bearer(Tokens(tmp_path).owner)
        assert (await client.post(PUSH, **from_github(b"{}"))).is_success
        assert refusal(await client.post(PUSH))[0] == 401
        assert refusal(await client.post(PUSH, headers=owner))[0] == 400
        assert refusal(await client.post("/v1/webhooks/undeclared"))[0] == 400
        assert refusal(await client.get("/openapi.json"))[0] == 400
        assert len(stored()) == 1


async def test_a_token_still_sends_a_signed_event(tmp_path):
    async with reached(tmp_path) as (client, stored):
        await client.post(PUSH, json={"n": 1}, headers=bearer(Tokens(tmp_path).owner))
        assert [event.data for event in stored()] == [{"n": 1}]


async def test_strangers_do_not_use_up_the_senders_allowance(tmp_path):
    async with reached(tmp_path, service={"requests_per_minute": 2}) as (client, _):
        sent = [from_github(b"{}", "wrong")] * 3 + [from_github(b"{}")] * 3
        codes = [(await client.post(PUSH, **each)).status_code for each in sent]
        assert [code if code >= 400 else "ok" for code in codes] == [401, 401, 429, "ok", "ok", 429]


@pytest.mark.parametrize("secret", ["", "whsec_", "whsec_not base64"])
async def test_without_a_usable_secret_nothing_passes_and_only_the_log_says_why(
    tmp_path, monkeypatch, caplog, secret
):
    monkeypatch.setattr(logging.getLogger("watchbill"), "propagate", True)
    with own_secrets({"BILLING": secret}):
        async with reached(tmp_path) as (client, stored):
            for _ in range(2):
                status, message = refusal(await client.post(PAID, content=BODY, headers=STANDARD_VECTOR))
            assert (status, "BILLING" in message, stored()) == (503, False, [])
    assert [record.message for record in caplog.records].count("webhook_secret_unusable") == 1


def test_both_secrets_are_blanked_before_their_first_use(tmp_path):
    (tmp_path / "old").write_text("the old secret")
    webhooks = {"push": WEBHOOKS["push"] | {"old_secret_file": "old"}}
    with own_secrets({"HUB": GITHUB}):
        learn(parse_config({"webhooks": webhooks}, folder=tmp_path))
        assert redact(f"{GITHUB}, the old secret") == "[secret], [secret]"


@pytest.mark.parametrize(
    "entry",
    [
        {"signature": "github"},
        {"signature": "github", "secret": GITHUB},
        {"signature": "github", "secret_env": GITHUB},
        {"signature": "stripe", "secret_env": "HUB"},
        {"signature": "github", "secret_env": "HUB", "old_secret_env": "OLD", "old_secret_file": "old"},
    ],
)
def test_the_config_names_a_scheme_and_a_secrets_place_and_never_holds_the_secret(entry):
    with pytest.raises(ConfigError, match=r"webhooks\.push") as raised:
        parse_config({"webhooks": {"push": entry}})
    assert GITHUB not in str(raised.value)


async def test_doctor_finds_a_secret_that_is_missing_malformed_short_or_shared(tmp_path):
    given = {"GOOD": STANDARD, "BAD": "whsec_!", "SHORT": "hunter2", "ONE": GITHUB, "TWO": GITHUB}
    webhooks = {name: {"signature": "standard", "secret_env": name} for name in (*given, "UNSET")}
    with own_secrets(given):
        findings = await examine(tmp_path, parse_config({"webhooks": webhooks}, folder=tmp_path), StringIO())
    statuses = [each.status for each in findings if each.subject.startswith("webhooks.")]
    assert statuses == ["ok", "failed", "warning", "warning", "warning", "failed"]
    assert not any(secret in repr(findings) for secret in given.values())


def test_a_real_service_takes_one_under_a_public_name_and_keeps_the_secret_nowhere(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "watchbill.toml").write_text(
        'webhooks.push = { signature = "github", secret_env = "HUB" }\n'
        'routines.build = { on = "push", command = ["true"] }'
    )
    sent = from_github(b'{"ref": "main"}')
    sent["headers"]["Host"] = "hooks.example.com"
    repeats = []
    for _ in range(2):
        with serving(home) as service:
            repeats.append(httpx.post(service.url + PUSH, **sent, trust_env=False).json()["duplicate"])
    assert repeats == [False, True]
    assert not any(GITHUB.encode() in file.read_bytes() for file in home.rglob("*") if file.is_file())
