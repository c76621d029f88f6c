"""A home that is not trusted contacts only public addresses, and those that the operator allows.

Only loopback is ever connected to, even if the guard is broken. Other addresses are judged as values.
"""

import asyncio
import os
import select
import socket
import subprocess
import sys
from contextlib import suppress
from unittest.mock import patch

import httpx
import pytest

from tests.support.calendar_server import calendar_server
from tests.support.cli import watchbill
from tests.support.model_server import ModelServer, fails, says
from watchbill.adapters import reach
from watchbill.adapters.addresses import Allowed
from watchbill.adapters.secrets import own_secrets
from watchbill.engine.inputs import Result, RunNow
from watchbill.fleet import keys
from watchbill.fleet.guarding import VARIABLE, GuardedDriver
from watchbill.fleet.settings import Settings
from watchbill.store.memory import MemoryStore
from watchbill.values import Failure

REFUSED = "loopback or private"


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.9.9.9", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.169.254"),
        *("100.100.100.200", "192.0.0.192", "168.63.129.16", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "fe80::1%eth0", "fd00:ec2::254", "fec0::1", "ff02::1", "::10.0.0.1", "::ffff:0:a00:1"),
        *("::ffff:127.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"),
        *("localhost", "example.com", "", "2130706433", "0x7f.1", "0177.0.0.1"),
    ],
)
def test_what_is_not_a_public_address_is_refused(host):
    assert not Allowed().permits(host, 80)


@pytest.mark.parametrize(
    "host", ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
def test_a_public_address_is_permitted(host):
    assert Allowed().permits(host, 443)


def test_the_operator_allows_ranges_addresses_and_single_ports():
    allowed = Allowed.parse(" 10.1.0.0/16, 127.0.0.1:11434 [::1]:80,fd00::/8,")
    yes = [("10.1.2.3", 1), ("::ffff:10.1.2.3", 1), ("127.0.0.1", 11434), ("::1", 80), ("fd00::5", 1)]
    no = [("10.2.0.1", 1), ("127.0.0.1", 7233), ("127.0.0.2", 11434), ("::1", 81)]
    assert [pair for pair in yes + no if allowed.permits(*pair)] == yes


@pytest.mark.parametrize("text", ["localhost", "10.0.0.1/8", "127.0.0.1:0", "127.0.0.1:99999", "true"])
def test_a_worker_does_not_start_with_a_list_that_it_cannot_read(text, monkeypatch):
    monkeypatch.setenv(keys.VARIABLE, "A" * 43)
    monkeypatch.setenv(VARIABLE, text)
    monkeypatch.delenv("WATCHBILL_POSTGRES", raising=False)
    code, _, said = watchbill(None, "fleet", "worker")
    assert code == 2 and VARIABLE in said


@pytest.fixture
def inside():
    """A service on the worker's machine. It never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def contacted(listener):
    return bool(select.select([listener], [], [], 0)[0])


def port_of(listener):
    return listener.getsockname()[1]


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """A resolver that knows only `*.test`. Each lookup takes a name's next answer, and the last one stays."""
    real, known = socket.getaddrinfo, {"inside.test": [["127.0.0.1"]]}

    def resolve(host, *rest, **options):
        host = host.decode() if isinstance(host, bytes) else host
        answers = known.get(host, [[host]])
        found = answers.pop(0) if len(answers) > 1 else answers[0]
        assert all(address.startswith("127.") for address in found)
        return [each for address in found for each in real(address, *rest, **options)]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    with patch.dict(os.environ):
        yield known


class Noting(GuardedDriver):
    failure = None

    def post(self, given, answer=None):
        super().post(given, answer)
        posted = self._inputs[-1][0]
        if isinstance(posted, Result):
            self.failure = self.failure or posted.failure


def first_failure(config, listener, *, allow="", trusted=False):
    """Runs a home until an effect fails, or else until `listener` is contacted."""

    async def drive(model):
        os.environ[VARIABLE] = f"{model.url.split('/')[2]} {allow}"
        text = f'{config}\nmodels.good = {{ model = "m", base_url = "{model.url}" }}\n'
        name = "m" if "models.m" in config else "good"
        text += f'routines.job = {{ on = "go", prompt = "Hi.", model = "{name}" }}'
        with own_secrets({"SECRET": "sesame"}):
            async with Noting("ana", Settings(text, {}, trusted, ""), MemoryStore(), "wake") as driver:
                if not config.startswith(("mail", "calendars")):
                    await driver.command(RunNow("job"))
                async with asyncio.timeout(60):
                    while not (driver.failure or contacted(listener)):
                        await asyncio.sleep(0.01)
                return driver.failure

    with ModelServer(says("Done.")) as model, patch("watchbill.service.driver.STOP_GRACE", 0):
        return asyncio.run(drive(model))


WAYS_OUT = {
    "openai": 'models.m = { model = "m", base_url = "http://inside.test:PORT/v1" }',
    "anthropic": 'models.m = { api = "anthropic", model = "m", base_url = "http://inside.test:PORT" }',
    "mcp": 'tools.t.url = "http://inside.test:PORT/mcp"\nbots.b.tools = ["t"]',
    "webhook": 'channels.c.webhook = "http://inside.test:PORT/"',
    "apprise": 'channels.c.url = "ntfy://localhost:PORT/topic?mode=private"',
    "smtp": 'channels.c.url = "mailto://ana:sesame@example.com:PORT?smtp=127.0.0.1"',
    "imap": 'mail.m = { imap = "imap://ana@inside.test:PORT", password_env = "SECRET" }',
    "imaps": 'mail.m = { imap = "imaps://ana@inside.test:PORT", password_env = "SECRET" }',
    "caldav": 'calendars.c = { caldav = "https://ana@inside.test:PORT/", password_env = "SECRET" }',
    "feed": 'calendars.c.ics = "http://inside.test:PORT/a.ics"',
}


@pytest.mark.parametrize("way", WAYS_OUT)
def test_each_way_out_is_refused_until_the_operator_allows_it(way, inside):
    config = WAYS_OUT[way].replace("PORT", str(port_of(inside)))
    failure = first_failure(config, inside)
    assert not contacted(inside)
    assert REFUSED in failure.cause and "operator" in failure.remedy
    assert first_failure(config, inside, allow=f"127.0.0.1:{port_of(inside)}") is None


def test_a_trusted_home_is_not_held_back(inside):
    config = WAYS_OUT["webhook"].replace("PORT", str(port_of(inside)))
    assert first_failure(config, inside, trusted=True) is None


@pytest.mark.parametrize("way", ["mcp", "feed", "apprise"])
def test_the_workers_proxy_is_not_used_even_if_its_address_is_allowed(way, inside):
    for name in ("no_proxy", "NO_PROXY"):
        os.environ.pop(name, None)
    os.environ["http_proxy"] = os.environ["ALL_PROXY"] = f"http://127.0.0.1:{port_of(inside)}"
    with socket.create_server(("127.0.0.1", 0)) as behind:
        config = WAYS_OUT[way].replace("PORT", str(port_of(behind)))
        failure = first_failure(config, inside, allow=f"127.0.0.1:{port_of(inside)}")
    assert not contacted(inside) and REFUSED in failure.cause


def test_apprise_does_not_sign_in_with_the_workers_netrc(inside, tmp_path):
    (tmp_path / ".netrc").write_text("default login worker password sesame")
    os.environ["HOME"] = str(tmp_path)
    with ModelServer(fails(500)) as server:
        address = server.url.split("/")[2]
        first_failure(f'channels.c.url = "json://{address}/"', inside, allow=address)
    assert "Authorization" not in server.requests[0].headers


def test_a_redirect_is_judged_like_the_first_address(inside):
    with calendar_server() as server, reach.guarded(Allowed.parse(f"127.0.0.1:{server.server_port}")):
        server.pages["GET /"] = 302, {"Location": f"http://inside.test:{port_of(inside)}/"}, ""
        with pytest.raises(httpx.ConnectError):
            httpx.get(server.url, follow_redirects=True, trust_env=False)
    assert len(server.requests) == 1 and not contacted(inside)


def test_a_name_that_changes_its_address_is_judged_at_each_connection(inside, names):
    names["moving.test"] = [["127.0.0.2"], ["127.0.0.1"]]
    with reach.guarded(Allowed.parse("127.0.0.2")):
        for error in (ConnectionRefusedError, PermissionError):
            with pytest.raises(error):
                socket.create_connection(("moving.test", port_of(inside)))
    assert not contacted(inside)


def test_a_name_is_reached_at_its_allowed_address_and_the_other_is_not_blamed(inside, names):
    names["both.test"] = [["127.0.0.2", "127.0.0.1"]]
    with reach.guarded(Allowed.parse("127.0.0.1")), socket.create_connection(("both.test", port_of(inside))):
        assert reach.explained(Failure("A wrong password.")).cause == "A wrong password."


def test_what_cannot_be_judged_is_refused(inside, tmp_path):
    with reach.guarded(Allowed.parse("127.0.0.1")):
        with socket.socket() as by_name, pytest.raises(PermissionError):
            by_name.connect(("localhost", port_of(inside)))
        with socket.socket(socket.AF_UNIX) as local, pytest.raises(PermissionError):
            local.connect(str(tmp_path / "socket"))
        with pytest.raises(PermissionError):
            subprocess.run([sys.executable, "-c", ""], check=True)


def test_a_child_is_under_its_parents_guard(inside, tmp_path):
    (tmp_path / "caller.py").write_text(f"import socket; socket.create_connection({inside.getsockname()})")
    os.environ["PYTHONPATH"] = str(tmp_path)
    for allow in ("", "127.0.0.1"):
        with reach.guarded(Allowed.parse(allow)):
            ended = subprocess.run(reach.python_module("caller"), capture_output=True, text=True, check=False)
        assert (contacted(inside), "PermissionError" in ended.stderr) == (bool(allow), not allow)


def test_the_guard_of_one_home_is_not_anothers(inside):
    async def home(allow, together):
        with reach.guarded(Allowed.parse(allow)), suppress(PermissionError):
            await together.wait()
            (await asyncio.open_connection(*inside.getsockname()))[1].close()
            return allow

    async def both():
        together = asyncio.Barrier(2)
        return await asyncio.gather(home("", together), home("127.0.0.1", together))

    assert asyncio.run(both()) == [None, "127.0.0.1"]
