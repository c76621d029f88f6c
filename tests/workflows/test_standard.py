"""A chart means what SCXML says it means, in YAML and in a class too."""

import pytest
from statemachine import HistoryState, State, StateChart

from tests.support.workflows import chart_file, endings, flow_home, instance_states, resolve, told
from watchbill.charts.export import render
from watchbill.errors import ConfigError
from watchbill.service.doctor import home as doctor
from watchbill.workflows import notify
from watchbill.workflows.loading import load_workflow


@pytest.fixture
def start(tmp_path):
    def start(text, **job):
        if text.lstrip().startswith("<"):
            text = f'<scxml xmlns="http://www.w3.org/2005/07/scxml">{text}<final id="end"/></scxml>'
            return flow_home(chart_file(tmp_path, text, "flow.scxml"), **job)
        return flow_home(chart_file(tmp_path, text), **job)

    return start


def emit(home, *events, data=None):
    for event in events:
        home.do("emit", event=event, data=data)
    return instance_states(home)


def logged(home):
    return [record["text"] for record in home.records("log")]


def restart(home, down_for="1s"):
    home.do("crash", down_for)
    home.advance(down_for)


def instance(home):
    [only] = home.simulator.engine.view.tables.instances.values()
    return only


# History

HISTORY = """
states:
  working:
    history:
      shallow: {transitions: [{target: second, on: [{log: "'default'"}]}]}
      deep: {type: deep}
    transitions: [{event: pause, target: paused}]
    states:
      first: {transitions: [{event: next, target: second}]}
      second:
        states:
          early: {transitions: [{event: next, target: late}]}
          late: {transitions: [{event: next, target: end}]}
  paused:
    initial: true
    transitions:
      - {event: resume, target: deep, on: [{log: "'resumed'"}]}
      - {event: redo, target: shallow}
  end: {final: true}
"""


@pytest.mark.parametrize(("event", "state"), [("resume", "late"), ("redo", "early")])
def test_history_is_stored_with_the_instance(start, event, state):
    home = start(HISTORY)
    assert emit(home, "resume", "next", "next", "pause") == ["paused"]
    restart(home)
    assert emit(home, event) == [state]


def test_each_instance_has_a_history_of_its_own(start):
    home = start(HISTORY)
    emit(home, "resume", "next", "pause")
    home.do("run", routine="job")
    assert sorted(emit(home, "resume")) == ["early", "first"]


def test_the_content_of_a_transition_to_history_runs_once_and_the_default_only_at_first(start):
    home = start(HISTORY)
    assert emit(home, "redo", "pause", "redo", "pause", "resume") == ["early"]
    assert logged(home) == ["default", "resumed"]


@pytest.mark.parametrize(("formerly", "state"), [("", "first"), ("formerly: late, ", "later")])
def test_history_follows_a_rename_and_forgets_a_state_that_is_gone(start, tmp_path, formerly, state):
    home = start(HISTORY)
    emit(home, "resume", "next", "next", "pause")
    edited = HISTORY.replace("target: late", "target: later").replace("late: {", "later: {" + formerly)
    home.do("reconfigure", config={"routines": {"job": {"workflow": chart_file(tmp_path, edited)}}})
    assert emit(home, "resume") == [state]


@pytest.mark.parametrize("format", ["mermaid", "dot", "md"])
def test_a_diagram_shows_history_states_and_actions_as_written(tmp_path, format):
    drawn = render(load_workflow(chart_file(tmp_path, HISTORY), tmp_path).chart, format)
    assert "shallow" in drawn and "resumed" in drawn and "_part" not in drawn


# Order and executable content


def test_regions_are_entered_in_the_order_written_and_in_sees_each_moment(start):
    home = start("""
states:
  both:
    parallel: true
    states:
      left:
        states:
          outer: {states: {inner: {enter: [{log: "['inner', In('right'), In('left')]"}]}}}
      right:
        enter: [{log: "['right', In('inner')]"}]
        transitions: [{event: go, cond: In('inner'), target: end}]
  end: {final: true}
""")
    assert logged(home) == ['["inner", false, true]', '["right", true]']
    assert emit(home, "go") == []


def test_foreach_if_and_assign_work_through_a_list(start):
    home = start(
        """
datamodel: {totals: {big: 0, small: 0}, seen: "[]"}
states:
  counting:
    enter:
      - foreach:
          array: trigger
          item: amount
          index: place
          do:
            - if:
                cond: amount > 9
                then: [{assign: {location: totals.big, expr: totals.big + amount}}]
                elif: [{cond: amount > 0, then: [{assign: {location: "totals['small']", expr: amount}}]}]
                else: [{assign: {location: seen, expr: "seen + [place]"}}]
    invoke: {type: notify, content: "{totals.big} {totals.small} {seen}"}
    transitions: [{event: done, target: end}]
  end: {final: true}
""",
        cron=None,
        on="go",
    )
    emit(home, "go", data=[10, 3, 0, 20])
    emit(home, "go", data=[])
    home.advance("1m")
    assert told(home) == ["30 3 [2]", "0 0 []"]


def test_a_raised_event_goes_before_one_that_was_sent(start):
    home = start("""
states:
  a:
    enter: [{send: {event: sent, params: [{name: n, expr: 1 + 1}]}}, {raise: raised}]
    transitions: [{event: "*", on: [{log: "[_event.name, _event.type, _event.data]"}]}]
""")
    assert logged(home) == ['["raised", "internal", null]', '["sent", "external", {"n": 2}]']


def test_a_final_state_hands_its_done_data_to_the_state_around_it(start):
    home = start("""
states:
  weighing-up:
    transitions: [{event: done.state.weighing-up, target: end, on: [{log: "[_event.name, event.kg]"}]}]
    states:
      weighed: {final: true, donedata: {params: [{name: kg, expr: 2 * 3}]}}
  end: {final: true}
""")
    assert (logged(home), endings(home)) == (['["done.state.weighing-up", 6]'], ["quiet"])


def test_an_initial_transition_has_content_and_an_internal_one_stays_in_its_state(start):
    home = start("""
states:
  outer:
    enter: [{log: "'outer'"}]
    transitions:
      - {initial: true, target: d, on: [{log: "'initial'"}]}
      - {event: inside, internal: true, target: a}
      - {event: around, target: a}
    states:
      a: {}
      b: {states: {c: {}, d: {enter: [{log: "'d'"}]}}}
""")
    assert (instance_states(home), logged(home)) == (["d"], ["outer", "initial", "d"])
    assert (emit(home, "inside"), logged(home)[3:]) == (["a"], [])
    assert (emit(home, "around"), logged(home)[3:]) == (["a"], ["outer"])


@pytest.mark.parametrize(("binding", "seen"), [("early", ["1", "1", "1"]), ("late", ["", "2", "2"])])
def test_late_data_is_set_as_its_state_is_first_entered(start, binding, seen):
    home = start(f"""
binding: {binding}
datamodel: {{n: 1}}
states:
  a:
    enter: [{{log: copy}}]
    transitions: [{{event: go, target: b, on: [{{assign: {{location: n, expr: n + 1}}}}]}}]
  b:
    datamodel: {{copy: n}}
    enter: [{{log: copy}}]
    transitions: [{{event: go, target: b, on: [{{assign: {{location: n, expr: n + 1}}}}]}}]
""")
    emit(home, "go")
    restart(home)
    emit(home, "go")
    assert logged(home) == seen


def test_declared_data_can_be_worked_out_from_the_trigger(start):
    chart = (
        "datamodel: {n: len(trigger), m: n + 1}\n"
        "states: {a: {enter: [{log: m}], transitions: [{target: z}]}, z: {final: true}}"
    )
    home = start(chart, cron=None, on="go")
    emit(home, "go", data=[1, 2])
    assert logged(home) == ["3"]


# Timers

REMINDER = """
states:
  waiting:
    enter: [{send: {event: nudge, delay: 2 days, id: reminder}}]
    transitions:
      - {event: nudge, target: nudging}
      - {event: paid, on: [{cancel: {sendid: reminder}}]}
  nudging: {invoke: {type: notify, content: Pay.}, transitions: [{event: done, target: end}]}
  end: {final: true}
"""


def test_a_delayed_send_is_stored_and_runs_on_the_engines_clock(start):
    home = start(REMINDER)
    restart(home, "1d")
    home.advance("23h")
    assert told(home) == []
    home.advance("1h")
    assert (told(home), endings(home)) == (["Pay."], ["notify"])


def test_a_cancelled_send_never_comes_and_leaves_nothing_stored(start):
    home = start(REMINDER)
    emit(home, "paid")
    restart(home, "3d")
    assert (told(home), instance_states(home), instance(home).memory) == ([], ["waiting"], None)


def test_a_pending_send_is_something_to_wait_for_and_may_be_named_timeout(start):
    home = start("""
states:
  a: {enter: [{send: {event: timeout, delay: 1h}}], transitions: [{event: timeout, target: end}]}
  end: {final: true}
""")
    assert emit(home, "timeout") == ["a"]
    home.advance("1h")
    assert endings(home) == ["quiet"]


def test_after_a_downtime_sends_come_in_the_order_in_which_they_were_due(start):
    home = start("""
states:
  a:
    enter: [{send: {event: second, delay: 2h}}, {send: {event: first, delay: 3600000ms}}]
    transitions:
      - {event: first, on: [{log: _event.name}, {send: {event: echo}}]}
      - {event: "*", on: [{log: _event.name}]}
""")
    restart(home, "1d")
    assert logged(home) == ["first", "echo", "second"]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        ("{send: {event: again}}", "It sent itself 2,000 events without waiting."),
        ("{raise: again}", "It took 200 transitions without resting."),
        (
            "{foreach: {array: '[0] * 999', item: i, do: [{foreach: {array: '[0] * 999', item: j}}]}}",
            "Its guards and actions did too much work.",
        ),
        (
            "{foreach: {array: '[0] * 1001', item: i, do: [{send: {event: x, delay: 1d}}]}}",
            "Its own events that wait are over 1,000",
        ),
    ],
)
def test_a_chart_that_never_rests_fails_its_instance(start, action, cause):
    home = start(f"states: {{a: {{enter: [{action}], transitions: [{{event: again, target: a}}]}}}}")
    [ending] = endings(home)
    assert cause in ending


def test_a_loop_of_delayed_sends_goes_on(start):
    home = start("""
states:
  a:
    enter: [{send: {event: again, delay: 1h}}]
    transitions: [{event: again, target: b}]
  b: {invoke: {type: notify, content: Tick.}, transitions: [{event: done, target: a}]}
""")
    home.advance("150h")
    assert (len(home.records("step_started")), endings(home)) == (150, [])


# Events


@pytest.mark.parametrize(
    ("event", "state"),
    [
        ("order", "b"),
        ("order.paid.late", "c"),
        ("order.sent", "b"),
        ("orders", "d"),
        ("send", "e"),
        ("name", "d"),
    ],
)
def test_a_transition_takes_the_events_that_start_with_its_name(start, event, state):
    home = start("""
states:
  a:
    transitions:
      - {event: order.paid.*, target: c}
      - {event: order, target: b}
      - {event: send, target: e}
      - {event: "*", target: d}
  b: {transitions: [{event: never}]}
  c: {transitions: [{event: never}]}
  d: {transitions: [{event: never}]}
  e: {transitions: [{event: never}]}
""")
    assert emit(home, event) == [state]
    assert home.records("transition", chart="flow")[-1]["event"] == event


GUARDED = """
states:
  outer:
    transitions: [{event: done error, target: end}, {event: "*", cond: _event.name != 'relay', target: end}]
    states:
      asking:
        invoke: {type: approve, content: Pay.}
        transitions:
          - {event: approved, target: paid}
          - {event: relay, on: [{send: {eventexpr: event}}]}
      paid: {final: true}
  end: {final: true}
"""


def test_no_outside_event_passes_for_an_ending_a_decision_or_an_error(start):
    home = start(GUARDED)
    assert emit(home, "approved", "approved.asking", "approved.", "denied.x", "timeout") == ["asking"]
    assert emit(home, "done", "done.state.outer", "failed", "error", "error.execution") == ["asking"]
    resolve(home, "approve")
    assert endings(home) == ["quiet"]


def test_a_chart_cannot_be_made_to_send_itself_a_decision(start):
    home = start(GUARDED)
    emit(home, "relay", data="approved.asking")
    moves = home.records("transition", chart="flow")
    assert [(each["event"], each["to"]) for each in moves[1:]] == [
        ("relay", "asking"),
        ("error.execution", "end"),
    ]


# Errors

FAULTY = """
states:
  a:
    transitions:
      - {event: go, cond: 1 / 0, target: end}
      - {event: stay, unless: 1 / 0, target: end}
      - {event: act, on: [{log: "'before'"}, {assign: {location: n, expr: 1 / 0}}, {log: "'after'"}]}
      - {event: paid, cond: _event.data.amount > 0, target: end}
      - {event: error.execution, cond: %s, on: [{log: error}]}
  end: {final: true}
"""


@pytest.mark.parametrize(
    ("event", "lines"),
    [
        ("go", ["1 / 0 raised ZeroDivisionError."]),
        ("stay", ["1 / 0 raised ZeroDivisionError."]),
        ("act", ["before", "n = 1 / 0 raised ZeroDivisionError."]),
    ],
)
def test_an_error_is_an_event_and_fails_the_instance_only_if_no_transition_takes_it(start, event, lines):
    home = start(FAULTY % "true")
    assert (emit(home, event), logged(home)) == (["a"], lines)
    home = start(FAULTY % "false")
    emit(home, event)
    assert endings(home) == [f"In a: {lines[-1]}"]


def test_an_outside_event_that_a_guard_cannot_read_raises_no_error(start):
    home = start(FAULTY % "true")
    assert (emit(home, "paid", data="text"), logged(home), endings(home)) == (["a"], [], [])


def test_a_transition_on_an_error_can_stand_in_for_one_on_a_steps_ending(start):
    home = start("""
states:
  a:
    invoke: {type: wait, content: 1s}
    transitions: [{event: done, cond: 1 / 0, target: a}, {event: error, target: end}]
  end: {final: true}
""")
    assert endings(home) == ["quiet"]


def test_in_scxml_an_error_ends_its_block_and_is_dropped_on_the_record(start):
    home = start("""
<state id="a">
  <onentry><assign location="unknown" expr="1"/><log expr="'skipped'"/></onentry>
  <onentry><if cond="1 / 0"><log expr="'if'"/><else/><log expr="'else'"/></if></onentry>
  <transition cond="1 = 1" target="end"/>
  <transition event="go" target="end"/>
</state>""")
    assert (instance_states(home), logged(home)) == (["a"], ["else"])
    assert len(home.records("error_ignored")) == 3
    emit(home, "go")
    assert endings(home) == ["quiet"]


def test_in_scxml_the_first_state_written_is_the_initial_one_whatever_its_kind(start):
    home = start("""
<state>
  <parallel><state id="x"/><state id="y"/></parallel>
  <state id="z"/>
  <transition event="go" target="z"/>
</state>""")
    assert instance_states(home) == ["x+y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("<onentry><script>x = 1</script></onentry>", "a script is not supported"),
        ('<datamodel><data id="x" src="file:x"/></datamodel>', "src is not supported"),
        ('<onentry><send event="x" target="http://localhost/"/></onentry>', "only its own instance"),
        ('<onentry><send event="x" delay="soon"/></onentry>', "the delay 'soon' is not a time"),
        ('<transition cond="open(\'x\')" target="end"/>', "not an expression that is allowed"),
        ('<transition cond="_event.__class__" target="end"/>', "not an expression that is allowed"),
        ('<transition event="done.state.b" target="end"/>', "there is no state 'b'"),
        ('<history id="h"><transition target="end"/></history><state id="b"/>', "cannot start in end"),
        (
            '<onentry><raise event="approved"/></onentry>'
            '<invoke type="approve"><content>x</content></invoke>',
            "one of its steps ends in that",
        ),
    ],
)
def test_scripts_outside_sources_and_a_broken_shape_are_refused(start, content, message):
    with pytest.raises(ConfigError, match=message):
        start(f'<state id="a">{content}</state>')


# Warnings


def test_an_unreachable_state_and_a_dead_end_are_warnings_that_doctor_shows(start):
    home = start("""
states:
  a:
    invoke: {type: ask, content: Name one.}
    transitions: [{event: answered, target: stuck}, {event: go, target: end}]
  stuck: {}
  lost: {transitions: [{target: end}]}
  end: {final: true}
""")
    assert instance_states(home) == ["a"]
    found = [each for each in doctor.config(home.simulator.config) if "workflow" in each.text]
    assert {each.status for each in found} == {"warning"}
    assert [each.text.removeprefix("routines.job.workflow: ") for each in found] == [
        "state lost: it is unreachable.",
        "state stuck: it is a dead end, with no path to a top-level final state.",
        "state a: it is a dead end when its ask ends in denied.",
    ]


# In a class


class Player(StateChart):
    class playing(State.Compound, initial=True):
        intro = State(initial=True)
        song = State(enter="set_timer", exit="clear_timer")
        over = State(final=True, donedata="score")
        last = HistoryState()
        intro.to(song, event="next")
        song.to(over, event="timeout", cond="is_own")

    paused = State()
    telling = State(invoke=notify("{event.stars} stars."))
    end = State(final=True)

    playing.to(paused, event="pause")
    playing.to(None, event="drop", on="drop_it")
    paused.to(playing.last, event="play.*")
    done_state_playing = playing.to(telling)
    error_execution = playing.to(paused)
    telling.to(end, event="done")

    def set_timer(self, chart):
        chart.send("timeout", delay="1h", id="song")
        chart.log(chart.is_in("song"))

    def clear_timer(self, chart):
        chart.cancel("song")

    def is_own(self, chart):
        return chart.event["sendid"] == "song"

    def drop_it(self, chart):
        chart.raise_("next")
        raise OSError

    def score(self):
        return {"stars": 5}


def test_a_class_has_history_timers_and_done_data():
    home = flow_home(Player)
    assert emit(home, "next", "done_state_playing", "error_execution") == ["song"]
    emit(home, "pause")
    restart(home, "2h")
    assert emit(home, "play.again") == ["song"]
    home.advance("61m")
    assert (told(home), logged(home)) == (["5 stars."], ["true", "true"])


def test_a_class_can_raise_an_event_and_take_an_error():
    home = flow_home(Player)
    assert emit(home, "drop") == ["paused"]
    events = [each["event"] for each in home.records("transition", chart="player")]
    assert events == ["start", "drop", "next", "error.execution"]
