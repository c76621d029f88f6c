"""When the `mail` invariant lets a mail go that no model has sorted."""

from pathlib import Path

import pytest

from tests.support.mutants import Mutant
from watchbill.simulation.chaos.cases import Case
from watchbill.simulation.chaos.trials import try_case

ASKS = {"at": "1m", "do": "mail", "id": "m1", "subject": "Contract", "body": "Can you sign it today?"}
VISIT = {"at": "1d", "do": "open"}


def tried(steps):
    """The violation, and whether the mail went unsorted. The model is down throughout."""
    table = {
        "start": "2027-03-01T00:00:00Z",
        "duration": "5d",
        "config": {
            "models": {"small": {"model": "small"}},
            "helpers": {"extract": "small", "decide": "small"},
            "mail": {"inbox": {"maildir": "inbox"}},
            "limits": {"keep_waiting": "3d"},
            "routines": {"watch": {"every": "6h", "checks": ["mail"]}},
        },
        "replies": [{"fail": "transient"}],
        "steps": steps,
    }
    trace = []
    trial = try_case(Case(table, Path("case.toml")), lambda tick: trace.extend(tick.trace))
    releases = [record for record in trace if record.get("event") == "release"]
    return trial.violation, any(record["from"] != "shown" for record in releases)


def test_a_mail_that_the_rules_showed_and_the_owner_saw_may_age_out():
    assert tried([ASKS, VISIT]) == (None, True)


@pytest.mark.parametrize(("guard", "steps"), [("seen_by_owner", [ASKS]), ("waited_long", [ASKS, VISIT])])
def test_it_may_not_go_unseen_or_early(guard, steps, monkeypatch):
    Mutant("conversation", guard, True, "mail", "dropped unsorted", 0).apply(monkeypatch)
    assert "m1 was dropped unsorted" in str(tried(steps)[0])
