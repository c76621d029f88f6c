"""What the `events` invariant must let pass."""

from pathlib import Path

from watchbill.simulation.chaos.cases import Case
from watchbill.simulation.chaos.trials import try_case

CANCEL = {"do": "emit", "event": "cancel"}


def test_an_id_that_nobody_took_may_come_again_though_its_tick_took_another_of_that_name():
    errand = {"cron": "0 9 * * *", "workflow": "watchbill.simulation.chaos.errand:Errand", "stall": "2h"}
    steps = [
        {"at": "10m", "do": "run", "routine": "errand"},
        {"at": "11m", "do": "sleep", "for": "5m"},  # So that one tick takes both events.
        {"at": "12m"} | CANCEL,
        {"at": "13m", "id": "a"} | CANCEL,
        {"at": "20m", "do": "run", "routine": "errand"},
        {"at": "22m", "id": "a"} | CANCEL,
    ]
    config = {"models": {"small": {"model": "small"}}, "routines": {"errand": errand | {"grant": "question"}}}
    table = {"duration": "1h", "config": config, "steps": steps, "replies": [{"text": "Ok.", "takes": "1h"}]}
    trace = []
    trial = try_case(Case(table, Path("case.toml")), lambda tick: trace.extend(tick.trace))
    assert (trial.violation, sum(record.get("event") == "cancel" for record in trace)) == (None, 2)
