"""What becomes of a command for a hosted home: by the chart alone, and as PostgreSQL stores it."""

from datetime import timedelta
from itertools import product
from uuid import uuid4

import pytest

from tests.support.charts import walk
from tests.support.cli import eventually
from watchbill.charts.fleet import FleetCommandChart
from watchbill.charts.stepping import stepper_for
from watchbill.fleet import command_steps
from watchbill.fleet.holding import HeldStore

STEPPER = stepper_for(FleetCommandChart)
STORED = ("waiting", "taken", "applied", "answered", "cut-off")
WAITS_FOR_A_LOCK = "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


def after(state, event, *true):
    """The next state and the actions, or None if the event changes nothing."""
    step = STEPPER.step(state, event, lambda guard: guard in true)
    return step and (step.state, *step.actions)


def taking(event, *true):
    """The states that take the event, and what it does in each."""
    return {state: result for state in STORED if (result := after(state, event, *true))}


def test_a_wake_takes_a_waiting_command_unless_it_has_expired():
    assert after("waiting", "wake_polled") == ("taken", "give_to_wake")
    assert after("waiting", "wake_polled", "expired") is None


def test_a_taken_command_is_given_again_only_if_it_never_reached_the_wake():
    assert taking("wake_polled", "expired") == {"taken": ("taken", "give_to_wake")}
    assert taking("wake_polled", "expired", "known_to_wake") == {}


def test_only_a_taken_command_is_applied():
    assert taking("committed") == {"taken": ("applied",)}


def test_a_command_is_answered_once_with_or_without_a_commit():
    answered = ("answered", "keep_answer", "erase_request")
    assert taking("finished") == {"taken": answered, "applied": answered}


def test_the_next_wake_repeats_a_lost_workers_command_only_if_it_was_not_committed():
    assert taking("home_claimed") == {"taken": ("waiting",), "applied": ("cut-off", "erase_request")}


def test_nothing_leads_from_applied_to_a_second_run():
    reached, steps = {"applied"}, [(state, step) for state, _, _, step in walk(STEPPER) if step]
    for _ in steps:
        reached |= {step.state for state, step in steps if state in reached}
    assert reached == {"applied", "answered", "cut-off", "forgotten"}


def test_a_sender_withdraws_only_a_command_that_no_wake_has():
    assert taking("temporal_failed") == taking("sender_polled", "expired") == {"waiting": ("withdrawn",)}
    assert taking("sender_polled") == {}


def test_a_sender_that_leaves_takes_its_command_along_unless_a_wake_has_it():
    gone = ("forgotten",)
    assert taking("sender_left") == {"waiting": ("withdrawn",), "answered": gone, "cut-off": gone}


def test_an_abandoned_command_is_swept_unless_a_wake_has_it():
    assert taking("swept", "abandoned") == dict.fromkeys(("waiting", "answered", "cut-off"), ("forgotten",))
    assert taking("swept", "expired") == {}


def test_each_event_and_action_is_explained():
    events = {event for _, event, _, step in walk(STEPPER) if step}
    assert (events, STEPPER.actions) == (set(FleetCommandChart.own_events), set(FleetCommandChart.actions))


def insert(home, state, left=timedelta(minutes=1)):
    home.store.query(
        "INSERT INTO watchbill.commands (id, home, state, expires, request) "
        """VALUES (%(id)s, %(home)s, %(state)s, now() + %(left)s, '["tick", {}]')""",
        id=(id := uuid4()),
        state=state,
        left=left,
    )
    return id


def stored(home, id):
    return home.store.query(
        "SELECT state, request <> '', answer FROM watchbill.commands WHERE id = %(id)s", id=id
    )


@pytest.mark.fleet
@pytest.mark.parametrize("event", FleetCommandChart.own_events)
def test_postgres_stores_the_charts_step_in_every_case(host, event):
    home, sql = host(), command_steps.statement(event, "id = %(id)s")
    minutes_left = {1: [], -1: ["expired"], -61: ["expired", "abandoned"]}
    for state, minutes, known in product(STORED, minutes_left, (False, True)):
        id = insert(home, state, timedelta(minutes=minutes))
        step = after(state, event, *minutes_left[minutes], *["known_to_wake"] * known)
        target, *actions = step or [state]
        returned = home.store.query(sql, id=id, known=[id] * known, answer="42")
        assert [row[-1] for row in returned] == ([target] if step else [])
        row = (target, "erase_request" not in actions, "42" if "keep_answer" in actions else None)
        assert stored(home, id) == ([] if STEPPER.is_final(target) else [row])


@pytest.mark.fleet
def test_a_command_that_is_applied_while_the_next_wake_claims_its_home_is_cut_off(host, database, threads):
    home = host()
    id = insert(home, "taken")
    with database.transaction() as late_commit:
        late_commit.execute(command_steps.statement("committed", "id = %(id)s"), {"id": id})
        claim = threads.submit(HeldStore, database, home.id, lambda: False)
        eventually(lambda: database.query(WAITS_FOR_A_LOCK))
    assert claim.result(30).renew() == []
    assert stored(home, id) == [("cut-off", False, None)]


@pytest.mark.fleet
def test_a_wake_touches_only_its_own_homes_commands_and_none_once_it_is_replaced(host):
    home, other = host(), host()
    theirs = {insert(other, state, timedelta(hours=-2)): state for state in STORED}
    id, first = insert(home, "waiting"), home.taken_over()
    assert first.renew() == [(id, "tick", {})]
    home.taken_over().renew()
    first.answer(id, {"value": 1})
    assert stored(home, id) == [("taken", True, None)]
    assert {id: stored(other, id)[0][0] for id in theirs} == theirs
