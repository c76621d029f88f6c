"""Instances and stored events over HTTP, and what looking costs beside many."""

import asyncio
import tomllib

from tests.engine.test_tick_cost import lines_run
from tests.support.api import in_process, refusal
from tests.support.invoices import CONFIG, invoice, write_home
from watchbill.engine import reports
from watchbill.service import page
from watchbill.service.tokens import Tokens


def served(folder, more=""):
    write_home(folder)
    return in_process(folder, tomllib.loads(CONFIG + more))


def test_an_event_with_a_key_reaches_that_instance_alone_also_by_webhook(tmp_path):
    async def main():
        async with served(tmp_path) as (client, _, _):
            for number in (1, 2, 3):
                answer = (await client.post("/v1/events/sent", json={"data": invoice(number)})).json()
            assert (answer["routines"], answer["copies"][0]["fate"]) == (["dunning"], "started")
            await client.post("/v1/events/paid", json={"key": "1", "id": "x"})
            for key, reached, kept in (("3", 1, 0), ("4", 0, 1)):
                answer = (await client.post("/v1/webhooks/paid", params={"key": key})).json()
                assert (answer["triggered"], answer["reached"], answer["kept"]) == (0, reached, kept)
            assert [each["key"] for each in (await client.get("/v1/instances")).json()] == ["2"]

    asyncio.run(main())


def test_a_sender_past_the_bound_is_told_when_to_try_again(tmp_path):
    async def main():
        async with served(tmp_path, "limits.max_waiting_events = 1") as (client, _, operations):
            await operations.pause("dunning")
            await operations.emit("sent", invoice(1))
            for path, body in (("events", {"data": invoice(2)}), ("webhooks", invoice(2))):
                response = await client.post(f"/v1/{path}/sent", json=body)
                assert (refusal(response)[0], response.headers["retry-after"]) == (503, "60")
            assert [each["key"] for each in await operations.events()] == ["1"]

    asyncio.run(main())


def test_a_list_is_paged_and_a_bad_page_is_refused(tmp_path):
    async def main():
        async with served(tmp_path) as (client, _, operations):
            await asyncio.gather(*(operations.emit("sent", invoice(number)) for number in range(5)))
            listed = (await client.get("/v1/instances?routine=dunning&offset=1&limit=2")).json()
            assert [each["key"] for each in listed] == ["1", "2"]
            for query in (
                "instances?offset=-1",
                "instances?condition=ill",
                "events?limit=0",
                "events?state=x",
            ):
                assert refusal(await client.get(f"/v1/{query}"))[0] == 400
            assert refusal(await client.get("/v1/instances?routine=duning"))[0] == 404

    asyncio.run(main())


def test_looking_and_waiting_cost_no_more_beside_many_instances_and_events(tmp_path, monkeypatch):
    monkeypatch.setattr(reports, "MAX_IN_STATUS", 5)
    monkeypatch.setattr("watchbill.explaining.RECORDS_BEFORE", 20)
    more = 'routines.plain = {cron = "0 0 1 1 *", workflow = "plain.yaml"}'
    (tmp_path / "plain.yaml").write_text(
        "states: {a: {transitions: [{event: z, target: b}]}, b: {final: true}}"
    )

    def costs(number):
        with asyncio.Runner() as runner:
            opened = served(tmp_path, more)
            client, app, operations = runner.run(opened.__aenter__())
            page.mount(app, operations, Tokens(tmp_path))

            async def fill():
                await client.post("/sign-in", data={"token": Tokens(tmp_path).owner})
                await asyncio.gather(*(operations.emit("sent", invoice(each)) for each in range(number)))
                await asyncio.gather(
                    *(operations.goto("dunning", str(n), "asking") for n in range(0, number, 2))
                )
                await asyncio.gather(*(operations.emit("paid", key=f"x{each}") for each in range(number)))
                await asyncio.gather(*(operations.run("plain") for _ in range(number)))
                await operations.driver.settle()

            async def show(address):
                assert (await client.get(address)).status_code == 200

            runner.run(fill())
            work = {
                "status": operations.status,
                "runs": lambda: operations.runs("plain"),
                "why": lambda: operations.why("plain"),
                "instances": lambda: operations.instances("dunning", limit=20),
                "events": lambda: operations.events("dunning", limit=20),
                "page": lambda: show("/routines/plain"),
                "approvals": lambda: show("/approvals"),
                "run": lambda: operations.run("plain", wait=True),
                "goto": lambda: operations.goto("dunning", "0", "resting", wait=True),
                "stop": lambda: operations.stop(next(iter(operations.driver.engine.view.tables.runs))),
            }
            # The least of several: the first compiles templates, and the loop's turns vary.
            found = {
                name: min(lines_run(lambda do=do: runner.run(do())) for _ in range(4))
                for name, do in work.items()
            }
            runner.run(opened.__aexit__(None, None, None))
            return found

    few, many = costs(50), costs(450)
    assert {name: (few[name], cost) for name, cost in many.items() if cost >= few[name] + 400} == {}


def test_a_blank_key_is_refused_and_does_not_reach_every_instance(tmp_path):
    async def main():
        async with served(tmp_path) as (client, _, operations):
            await operations.emit("sent", invoice(1))
            for response in (
                await client.post("/v1/events/paid", json={"key": " "}),
                await client.post("/v1/webhooks/paid?key="),
            ):
                status, detail = refusal(response)
                assert status == 400 and detail.startswith("The key is blank.")
            assert len(await operations.instances()) == 1

    asyncio.run(main())


def test_a_key_or_an_id_may_be_the_number_that_it_is_in_the_data(tmp_path):
    async def main():
        async with served(tmp_path) as (client, _, operations):
            for data in (invoice(1), invoice(2, "soon"), invoice(3)):
                await operations.emit("sent", data)
            for path, body in (
                ("events/paid", {"key": 1, "id": 7}),
                ("routines/dunning/retry", {"key": 2}),
                ("routines/dunning/goto", {"key": 2, "state": "resting"}),
                ("runs/dunning/stop", {"key": 3}),
            ):
                assert (await client.post(f"/v1/{path}", json=body)).status_code == 200
            assert [(each["key"], each["state"]) for each in await operations.instances()] == [
                ("2", "resting")
            ]
            assert (await operations.emit("paid", id="7"))["duplicate"]
            for path, body in (
                ("paid", {"key": True}),
                ("paid", {"key": 1.5}),
                ("stored/drop", {"ids": [1]}),
            ):
                status, detail = refusal(await client.post(f"/v1/events/{path}", json=body))
                assert (status, detail) == (400, f"{next(iter(body))} should be a valid string.")

    asyncio.run(main())
