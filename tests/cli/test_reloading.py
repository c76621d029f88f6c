import asyncio
import signal
import sys

import httpx
import pytest

from tests.support.cli import eventually, serving, watchbill
from tests.support.driving import Clock, driving
from tests.support.model_server import ModelServer, says
from watchbill.service.operations import Operations
from watchbill.service.reloading import DOUBTFUL_POLLS, Reloader

HOURLY = 'routines.hourly = { every = "1h", command = ["true"] }\n'
OTHER = 'routines.other = { on = "go", command = ["true"] }\n'


async def save(home, reloader, text):
    (home / "watchbill.toml").write_text(text)
    await reloader.poll()
    await reloader.poll()


async def slots(driver):
    return {each["id"]: each["next_slot"] for each in await Operations(driver).routines()}


def test_a_reload_adds_a_routine_and_shifts_no_cadence(home_with):
    async def drive(home, clock):
        async with driving(home, clock) as driver:
            before = await slots(driver)
            clock.move(minutes=25)
            await save(home, Reloader(driver), HOURLY.replace("true", "false") + OTHER)
            assert await slots(driver) == before | {"other": None}

    asyncio.run(drive(home_with(HOURLY), Clock()))


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ("routines.hourly = [", "not valid TOML"),
        (HOURLY.replace("every", "evry"), "routines.hourly.evry"),
        ('routines.late = { at = 2001-01-01T00:00:00Z, command = ["true"] }', "routines.late.at"),
    ],
)
def test_a_bad_config_keeps_the_last_good_one_and_is_reported_once(home_with, caplog, bad, named):
    async def drive(home):
        async with driving(home, Clock()) as driver:
            before, reloader = await slots(driver), Reloader(driver)
            await save(home, reloader, bad)
            await reloader.poll()
            assert (await slots(driver), named in reloader.problem) == (before, True)
            await save(home, reloader, HOURLY)
            assert (await slots(driver), reloader.problem) == (before, "")

    asyncio.run(drive(home_with(HOURLY)))
    assert caplog.messages.count("config_rejected") == 1


async def poll_long(reloader):
    for _ in range(DOUBTFUL_POLLS + 1):
        await reloader.poll()


@pytest.mark.parametrize("text", ["", " \n", None])
def test_a_file_that_is_empty_or_gone_is_given_time_and_then_refused(home_with, text):
    async def drive(home):
        async with driving(home, Clock()) as driver:
            reloader, file = Reloader(driver), home / "watchbill.toml"
            file.unlink() if text is None else file.write_text(text)
            for _ in range(DOUBTFUL_POLLS):
                await reloader.poll()
            assert not reloader.problem
            await reloader.poll()
            assert reloader.problem and list(await slots(driver)) == ["hourly"]

    asyncio.run(drive(home_with(HOURLY)))


def test_a_file_that_is_cut_short_but_valid_is_taken_only_once_it_has_stayed_so(home_with):
    async def drive(home):
        async with driving(home, Clock()) as driver:
            reloader = Reloader(driver)
            await save(home, reloader, HOURLY)
            assert len(await slots(driver)) == 2
            await poll_long(reloader)
            assert list(await slots(driver)) == ["hourly"]

    asyncio.run(drive(home_with(HOURLY + OTHER)))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells who has a file open.")
def test_a_file_is_not_taken_while_a_program_still_writes_it(home_with):
    async def drive(home):
        async with driving(home, Clock()) as driver:
            reloader = Reloader(driver)
            with (home / "watchbill.toml").open("w") as file:
                print(OTHER, file=file, flush=True)
                await poll_long(reloader)
                assert "still writing" in reloader.problem and list(await slots(driver)) == ["hourly"]
            await reloader.poll()
            assert not reloader.problem and list(await slots(driver)) == ["other"]

    asyncio.run(drive(home_with(HOURLY)))


def test_a_change_made_while_the_service_starts_is_not_missed(home_with):
    async def drive(home):
        async with driving(home, Clock()) as driver:
            (home / "watchbill.toml").write_text(OTHER)
            await Reloader(driver).poll()
            assert list(await slots(driver)) == ["other"]

    asyncio.run(drive(home_with(HOURLY)))


def test_a_changed_adapter_is_opened_again(home_with):
    def config(server):
        return f'models.small = {{ model = "tiny", base_url = "{server.url}" }}'

    async def drive(home):
        async with driving(home, Clock()) as driver:
            await Operations(driver).ask("assistant", "Who?")
            await save(home, Reloader(driver), config(second))
            return await Operations(driver).ask("assistant", "Who?")

    with ModelServer(says("First.")) as first, ModelServer(says("Second.")) as second:
        assert asyncio.run(drive(home_with(config(first))))["result"]["text"] == "Second."


def test_the_real_service_follows_its_file_and_sighup_and_says_when_it_cannot(home_with):
    home = home_with(HOURLY)

    def status():
        return watchbill(home, "status", "--json").json()

    with serving(home) as service:
        service.process.send_signal(signal.SIGHUP)
        eventually(lambda: "config_reloaded" in service.log.read_text())

        home_with(HOURLY + "timezon = 'UTC'")
        [problem] = eventually(lambda: status()["problems"])
        assert "last good one" in problem["what"] and "timezon" in problem["cause"]
        health = httpx.get(f"{service.url}/healthz", trust_env=False)
        assert (health.status_code, health.json()["config"]) == (200, "rejected")

        home_with(HOURLY + OTHER)
        eventually(lambda: len(status()["routines"]) == 2 and not status()["problems"])


def test_a_charts_warning_is_logged_as_it_is_loaded(home_with, caplog):
    async def drive(home):
        (home / "flow.yaml").write_text("states: {a: {final: true}, lost: {final: true}}")
        async with driving(home, Clock()) as driver:
            await save(
                home, Reloader(driver), HOURLY + 'routines.flow = { on = "go", workflow = "flow.yaml" }'
            )

    asyncio.run(drive(home_with(HOURLY)))
    [warning] = (record for record in caplog.records if record.message == "chart_warning")
    assert "routines.flow.workflow: state lost: it is unreachable" in warning.fields["cause"]
