"""`/v1/stream`, and other responses that are open when the service stops."""

import asyncio
import json
from contextlib import ExitStack

import httpx
import pytest

from tests.support.api import bearer, in_process, new_token, refusal
from tests.support.cli import eventually, serving, watchbill
from watchbill.service import stream

CONFIG = {"routines": {"resting": {"every": "1h", "command": ["true"]}}}


def data(lines):
    return (json.loads(line.removeprefix("data: ")) for line in lines if line.startswith("data: "))


def test_the_stream_has_the_journals_records_without_the_messages_text(api):
    with api.client.stream("GET", "/v1/stream") as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        ref = api.client.post("/v1/routines/asker/run", json={"wait": True}).json()["result"]["ref"]
        delivery = next(record for record in data(response.iter_lines()) if record.get("kind") == "question")
    api.client.post(f"/v1/approvals/{ref}/deny", json={"wait": True})
    assert (delivery["type"], delivery["routine"], "text" in delivery) == ("delivery", "asker", False)


def test_a_removed_token_gets_no_further_record(api):
    token = new_token(api.home, "erin", "--role", "admin")
    with api.client.stream("GET", "/v1/stream", headers=bearer(token)) as response:
        watchbill(api.home, "token", "remove", "erin")
        api.client.post("/v1/routines/resting/run", json={"wait": True})
        records = list(data(response.iter_lines()))
    assert records[-1] == {"reason": "token-removed"}
    assert [record for record in records if record.get("routine") == "resting"] == []


def test_streams_are_limited_give_their_place_back_and_end_cleanly_at_a_stop(tmp_path):
    (tmp_path / "watchbill.toml").touch()
    with serving(tmp_path, fresh=True) as service, ExitStack() as stack:
        client = stack.enter_context(
            httpx.Client(base_url=service.url, headers=bearer(service.token), trust_env=False, timeout=60)
        )

        def opened():
            response = stack.enter_context(client.stream("GET", "/v1/stream"))
            return response.is_success and response

        streams = [opened() for _ in range(stream.MAX_CLIENTS)]
        assert refusal(client.get("/v1/stream"))[0] == 429
        streams[0].close()
        last = eventually(opened)
        assert service.stop() == 0
        assert last.read().endswith(b'event: end\ndata: {"reason":"stopping"}\n\n')
        assert "Traceback" not in service.log.read_text()


def test_a_request_that_still_waits_at_a_stop_gets_a_plain_answer(tmp_path):
    async def play():
        started, released = asyncio.Event(), asyncio.Event()

        async def slow():
            started.set()
            await released.wait()

        async with in_process(tmp_path, {"routines": {"slow": {"every": "1h", "call": slow}}}) as (
            client,
            *_,
        ):
            waiting = asyncio.create_task(client.post("/v1/routines/slow/run", json={"wait": True}))
            await started.wait()
            waiting.cancel()  # As the server does, once its patience is over.
            released.set()
            return refusal(await waiting)

    code, message = asyncio.run(play())
    assert (code, "stopped before it answered" in message) == (503, True)


class Reader:
    """A stream's client that takes a chunk only while `reading` is set."""

    def __init__(self, streams):
        self.text, self.reading, self.offered = b"", asyncio.Event(), asyncio.Event()
        response = stream.Stream(streams, lambda: True)
        self.ended = asyncio.create_task(response({}, asyncio.Event().wait, self.take))

    async def take(self, message):
        if "body" in message:
            self.offered.set()
            await self.reading.wait()
            self.text += message["body"]


@pytest.fixture
def play(tmp_path):
    async def with_a_reader(story):
        async with asyncio.timeout(30), in_process(tmp_path, CONFIG) as (_, app, operations):
            reader = Reader(app.state.streams)
            await reader.offered.wait()
            await story(reader, operations, app.state.streams)
            await reader.ended
            assert not app.state.streams.open
            return list(data(reader.text.decode().splitlines()))

    return lambda story: asyncio.run(with_a_reader(story))


def test_a_client_that_falls_behind_is_told_so_and_holds_up_no_tick(play, monkeypatch):
    monkeypatch.setattr(stream, "MAX_BACKLOG", 1)

    async def story(reader, operations, _):
        await operations.pause("resting")
        await operations.resume("resting")
        reader.reading.set()

    *records, end = play(story)
    assert ({record["event"] for record in records}, end) == ({"pause"}, {"reason": "too-slow"})


def test_a_client_that_reads_nothing_loses_its_place(play, monkeypatch):
    monkeypatch.setattr(stream, "SEND_PATIENCE", 0)
    assert play(lambda *_: asyncio.sleep(0)) == []


def test_closing_sends_what_waited_and_then_the_end(play):
    async def story(reader, operations, streams):
        await operations.pause("resting")
        streams.close()
        reader.reading.set()

    *records, end = play(story)
    assert (records[-1]["to"], end) == ("paused", {"reason": "stopping"})
