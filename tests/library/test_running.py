"""The engine inside a program's own event loop, on the real clock and store."""

import asyncio
import logging
import signal
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from watchbill import (
    Agenda,
    Failure,
    Home,
    HomeInUse,
    InputError,
    Mail,
    MailBatch,
    Meeting,
    ModelReply,
    NotFound,
    Refused,
    StoreError,
    ToolCall,
)
from watchbill.store.local import LocalStore


class Outbox:
    def __init__(self):
        self.texts = []

    async def send(self, message):
        self.texts.append(message.text)


class Deployer:
    async def reply(self, request):
        if request.turns[-1].role == "tool":
            return ModelReply(f"The tool said: {request.turns[-1].text}")
        return ModelReply(calls=(ToolCall("1", "deploy", {"site": "blog"}),))


@pytest.fixture
def outbox():
    return Outbox()


@pytest.fixture
def home(tmp_path, outbox):
    home = Home(tmp_path / "home")
    home.add_channel("outbox", outbox)
    return home


def within(home, work):
    async def main():
        async with home.open() as running:
            return await work(running)

    return asyncio.run(main())


def test_closures_and_async_functions_run_and_deliver(home, outbox):
    loops = []

    @home.routine(on="order")
    def pack(events):
        return f"Packed {events[0]['data']}."

    @home.routine(on="pack.succeeded")
    async def ship():
        loops.append(asyncio.get_running_loop())
        return "Shipped."

    async def work(running):
        await running.emit("order", "books")
        await running.settle()
        return asyncio.get_running_loop()

    assert [within(home, work)] == loops
    assert outbox.texts == ["Packed books.", "Shipped."]


def test_an_own_tool_waits_for_approval_across_a_restart(home, outbox):
    deployed = []

    @home.tool()
    def deploy(site: str):
        deployed.append(site)
        return "live"

    home.add_model("own", Deployer())
    home.add_bot("ada", tools=["deploy"])
    home.add_routine("release", on="never", prompt="Release.", grant="review")
    ref = within(home, lambda running: running.run("release", wait=True))["result"]["ref"]
    assert deployed == []
    within(home, lambda running: running.approve(ref, wait=True))
    assert deployed == ["blog"]
    assert outbox.texts[-1] == "The tool said: live"


def test_own_sources_fill_the_brief_and_take_a_draft(tmp_path, outbox):
    now, drafts = datetime.now(UTC), []
    mail = Mail("m1", "bo@example.org", "Can you sign?", "Can you sign today?", to=("ana@example.com",))

    class Inbox:
        def probe(self): ...

        def read(self, cursor, since, limit):
            return MailBatch(() if cursor else (mail,), {"read": 1})

        def recall(self, locators):
            return [mail]

        def save_draft(self, mail, body, author):
            drafts.append((mail.id, body))

    class Drafter:
        async def reply(self, request):
            if request.turns[-1].role == "tool":
                return ModelReply("Drafted.")
            return ModelReply(calls=(ToolCall("1", "save_draft", {"id": "m1", "body": "Gladly."}),))

    class Calendar:
        def probe(self): ...

        def read(self, start, end, zone, me):
            return Agenda((Meeting("e1", "Fair", now.date(), now.date() + timedelta(days=2)),))

    home = Home(tmp_path, me="ana@example.com", timezone="UTC")
    home.add_mail("inbox", Inbox())
    home.add_calendar("work", Calendar())
    home.add_channel("outbox", outbox)

    async def work(running):
        await running.settle()
        await running.run("watch", wait=True)
        return await running.brief()

    brief = within(home, work)
    assert [row["subject"] for row in brief["important"]] == ["Can you sign?"]
    assert [row["title"] for row in brief["your_day"]] == ["Fair"]
    home.add_model("own", Drafter())
    within(home, lambda running: running.draft("m1", wait=True))
    assert drafts == [("m1", "Gladly.")]


def test_a_heartbeat_reads_its_checklist_from_a_function(home, outbox):
    class Echo:
        async def reply(self, request):
            return ModelReply("Water the fern." if "fern" in request.turns[-1].text else "HEARTBEAT_OK")

    home.add_model("echo", Echo())
    home.add_routine("pulse", every=timedelta(hours=1), checklist=lambda: "- fern")
    within(home, lambda running: running.run("pulse", wait=True))
    assert outbox.texts == ["Water the fern."]


def test_a_function_that_raises_fails_its_run_and_not_the_program(home):
    @home.routine(every="1h")
    def fetch():
        raise Failure("The shop is closed.")

    result = within(home, lambda running: running.run("fetch", wait=True))["result"]
    assert (result["outcome"], result["cause"]) == ("failed", "The shop is closed.")


def test_it_takes_over_no_signals_and_no_logging(home):
    def taken():
        loggers = logging.getLogger(), logging.getLogger("watchbill")
        handlers = [signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)]
        return handlers, [(logger.level, logger.propagate, list(logger.handlers)) for logger in loggers]

    async def main():
        before = taken()
        async with home.open():
            assert taken() == before

    asyncio.run(main())


@pytest.mark.parametrize(
    ("mistake", "error"),
    [
        (lambda running: running.emit("order", object()), InputError),
        (lambda running: running.emit("order", float("nan")), InputError),
        (lambda running: running.emit("order", "\ud800"), InputError),
        (lambda running: running.emit(7), InputError),
        (lambda running: running.create_routine("new", {"every": "1h", "call": print}), InputError),
        (lambda running: running.run("nobody"), NotFound),
    ],
)
def test_a_bad_argument_is_refused_and_the_engine_goes_on(home, mistake, error):
    home.routine("pack", on="order")(lambda: "Packed.")

    async def work(running):
        with pytest.raises(error):
            await mistake(running)
        await running.busy("assistant", "1m")
        return await running.emit("order")

    assert within(home, work)["routines"] == ["pack"]


def test_an_open_home_refuses_declarations_and_a_second_engine(home):
    async def work(running):
        with pytest.raises(HomeInUse):
            async with home.open():
                pass
        with pytest.raises(Refused, match="The home is open"):
            home.add_bot("late")

    within(home, work)
    home.add_bot("late")
    assert within(home, lambda running: running.status())["proactive_bot"] == "late"


def test_a_closed_home_refuses_commands(home):
    async def main():
        async with home.open() as running:
            pass
        with pytest.raises(Refused):
            await running.emit("order")

    asyncio.run(main())


def test_cancelling_the_program_stops_the_engine_and_frees_the_home(home):
    async def main():
        opened = asyncio.Event()

        async def program():
            async with home.open() as running:
                opened.set()
                await running.forever()

        task = asyncio.create_task(program())
        await opened.wait()
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled()
        assert asyncio.all_tasks() == {asyncio.current_task()}

    asyncio.run(main())
    assert within(home, lambda running: running.status())["problems"] == []


def test_forever_raises_what_stopped_the_engine(home, monkeypatch):
    def full_disk(*_):
        raise StoreError("The disk is full.")

    home.routine("pack", on="order")(lambda: "Packed.")
    raised = []

    async def work(running):
        monkeypatch.setattr(LocalStore, "commit", full_disk)
        raised.extend(await asyncio.gather(running.forever(), running.emit("order"), return_exceptions=True))

    with pytest.raises(StoreError):
        within(home, work)
    assert [str(error) for error in raised] == ["The disk is full."] * 2


NAIVE = datetime.now(UTC).replace(tzinfo=None)


@pytest.mark.parametrize(
    ("add", "answer", "cause"),
    [
        (Home.add_mail, [Mail("1", "a@example.org", "", "")], "did not return a MailBatch"),
        (Home.add_mail, MailBatch((Mail(1, "a@example.org", "", None),), {}), "did not return a MailBatch"),
        (Home.add_mail, MailBatch((), {"since": NAIVE}), "with a JSON cursor"),
        (
            Home.add_mail,
            MailBatch((Mail("1", "a@example.org", "", "", received=NAIVE),), {}),
            "without a zone",
        ),
        (Home.add_calendar, None, "did not return an Agenda"),
        (Home.add_calendar, Agenda((Meeting("1", "", NAIVE.date(), NAIVE),)), "two dates or two datetimes"),
        (Home.add_calendar, Agenda((Meeting("1", "", NAIVE, NAIVE),)), "without a zone"),
    ],
)
def test_a_source_that_answers_in_the_wrong_shape_is_in_trouble(home, add, answer, cause):
    add(home, "own", SimpleNamespace(probe=lambda: None, read=lambda *_: answer, recall=lambda _: []))

    async def work(running):
        await running.settle()
        await running.run("watch", wait=True)
        return await running.status()

    (problem,) = within(home, work)["problems"]
    assert cause in problem["text"]
