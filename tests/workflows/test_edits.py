"""What a live instance makes of an edit that leaves its state in place."""

import pytest

from tests.support.runs import change_job
from tests.support.workflows import chart_file, endings, flow_home, instance_states, told

LISTENING = "a: {transitions: [{event: go, target: end}]}"
WAITING = "a: {invoke: {type: wait, content: 1h}, transitions: [{event: done, target: end}]}"
TIMED = "invoke: {type: timeout, content: 10m}, transitions: [{event: timeout, target: end}]"


@pytest.fixture
def edited(tmp_path):
    def file(states, more=""):
        return chart_file(tmp_path, f"{more}\nstates: {{{states}, end: {{final: true}}}}")

    def edit(before, after, more=""):
        home = flow_home(file(before))
        change_job(home, workflow=file(after, more))
        return home

    return edit


def test_new_data_starts_at_its_declared_value(edited):
    telling = "b: {invoke: {type: notify, content: 'n is {n}'}, transitions: [{event: done, target: end}]}"
    after = WAITING.replace("target: end", "cond: n < 2, target: b")
    home = edited(WAITING, f"{after}, {telling}", "datamodel: [{id: n, expr: 1}]")
    home.advance("2h")
    assert told(home) == ["n is 1"]


@pytest.mark.parametrize(
    ("before", "after", "ends"),
    [
        (LISTENING, WAITING, "61m"),
        (LISTENING, "a: {transitions: [{target: end}]}", "1m"),
        (WAITING, f"outer: {{{TIMED}, states: {{{WAITING}}}}}", "11m"),
        (
            WAITING,
            "a: {invoke: [{type: wait, content: 1h}, {type: timeout, content: 10m}], "
            "transitions: [{event: done timeout, target: end}]}",
            "11m",
        ),
    ],
)
def test_a_step_that_was_added_to_an_active_state_starts_at_once(edited, before, after, ends):
    home = edited(before, after)
    home.advance("2h")
    assert home.count("run_ended", outcome="quiet", at=ends) == 1


def test_a_timer_of_a_state_that_no_longer_encloses_it_strands_the_instance(edited):
    apart = f"{LISTENING.replace('end', 'outer')}, outer: {{{TIMED}}}"
    home = edited(f"outer: {{{TIMED}, states: {{{LISTENING}}}}}", apart)
    home.advance("2h")
    assert (instance_states(home), endings(home)) == (["stranded"], [])
