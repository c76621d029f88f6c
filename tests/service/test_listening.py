import asyncio
import socket
from contextlib import asynccontextmanager, suppress

import pytest
from starlette.requests import Request
from starlette.responses import Response

from watchbill.service import listening

REQUEST = b"GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(listening, "MAX_CONNECTIONS", 4)
    monkeypatch.setattr(listening, "PATIENCE_WHEN_FULL", 0.05)


class Site:
    def __init__(self, listener):
        self.address, self.done, self.stop = listener.getsockname(), asyncio.Event(), asyncio.Event()
        self.server, self.writers = listening.Server(self.app, listener, self.stop), []

    async def app(self, scope, receive, send):
        await Request(scope, receive).body()
        if scope["path"] == "/slow":
            await self.done.wait()
        await Response(b"x" * (30_000_000 if scope["path"] == "/big" else 1))(scope, receive, send)

    async def connect(self, data=b""):
        reader, writer = await asyncio.open_connection(*self.address)
        writer.write(data)
        self.writers.append(writer)
        return reader


@asynccontextmanager
async def serving():
    site = Site(socket.create_server(("127.0.0.1", 0)))
    task = asyncio.create_task(site.server.run_until_stopped())
    async with asyncio.timeout(30):
        yield site
        for writer in site.writers:
            writer.close()
        site.stop.set()
        await task


@pytest.mark.parametrize(
    "sent",
    [
        b"",
        b"GET / HT",
        b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n1",
        REQUEST % b"/big",
    ],
    ids=["nothing", "half a head", "half a body", "an answer unread"],
)
def test_clients_that_hold_up_every_connection_make_room_for_another(sent, monkeypatch):
    monkeypatch.setattr(listening, "PATIENCE", 600)

    async def crowd():
        async with serving() as site:
            for _ in range(6):
                await site.connect(sent)
            answer = await (await site.connect(REQUEST % b"/")).readline()
            assert b"200" in answer and len(site.server.server_state.connections) <= 4

    asyncio.run(crowd())


def test_an_idle_connection_is_closed_and_one_that_waits_for_the_service_is_not(monkeypatch):
    monkeypatch.setattr(listening, "PATIENCE", 0.05)

    async def wait():
        async with serving() as site:
            waiting = await site.connect(REQUEST % b"/slow")
            with suppress(ConnectionError):
                assert await (await site.connect()).read() == b""
            site.done.set()
            assert b"200" in await waiting.readline()

    asyncio.run(wait())
