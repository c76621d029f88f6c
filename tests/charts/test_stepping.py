import ast
from pathlib import Path

import pytest
import statemachine
from statemachine import State, StateChart

import watchbill
from watchbill.charts import Chart
from watchbill.charts.stepping import Stepper
from watchbill.workflows.loading import load_workflow


class Laundry(Chart):
    title = "laundry"

    class loaded(State.Parallel, initial=True, enter="lock"):
        class washer(State.Compound):
            filling = State(initial=True, enter="fill")
            spinning = State()
            washed = State(final=True)

        class dryer(State.Compound):
            drying = State(initial=True, enter="heat")
            dried = State(final=True)

    folding = State(enter="fold")
    away = State(final=True)

    loaded.washer.filling.to(loaded.washer.spinning, on="spin")
    loaded.washer.filling.to(None, event="peek", cond="lit", on="look")
    loaded.washer.spinning.to(loaded.washer.washed, event="stop", on="drain")
    loaded.dryer.drying.to(loaded.dryer.dried, event="stop", on="cool")
    loaded.to(folding, event="done.state.loaded")
    folding.to(away, cond="lit")


def yes(guard):
    return True


def test_the_start_enters_the_initial_states_and_goes_no_further():
    stepper = Stepper(Laundry)
    assert (stepper.initial, stepper.start.actions) == ("filling+drying", ("lock", "fill", "heat"))


def test_an_event_is_taken_even_where_an_eventless_transition_could_be():
    step = Stepper(Laundry).step("filling+drying", "peek", yes)
    assert (step.state, step.actions, step.guards) == ("filling+drying", ("look",), {"lit": True})


def test_a_step_ends_before_the_eventless_transition_that_follows():
    step = Stepper(Laundry).step("washed+dried", "done.state.loaded", yes)
    assert (step.state, step.actions, step.guards) == ("folding", ("fold",), {})


def test_done_events_are_returned_and_not_taken():
    step = Stepper(Laundry).step("spinning+drying", "stop", yes)
    assert step.moves == (("spinning", "washed"), ("drying", "dried"))
    assert sorted(step.raised) == ["done.state.dryer", "done.state.loaded", "done.state.washer"]


@pytest.mark.parametrize("stored", ["spinning+drying", "drying+spinning"])
def test_regions_act_and_are_stored_in_the_order_declared(stored):
    step = Stepper(Laundry).step(stored, "stop", yes)
    assert (step.state, step.actions) == ("washed+dried", ("drain", "cool"))


@pytest.mark.parametrize("event", ["peek", "unheard", "title", "send", "folding", "done.state.washer"])
def test_an_event_that_no_transition_takes_is_no_step(event):
    assert Stepper(Laundry).step("folding", event, yes) is None


@pytest.mark.parametrize("name", ["after_transition", "before_transition", "after_close", "before_close"])
def test_a_workflows_callback_that_is_found_by_its_name_runs_once(name, tmp_path):
    class Door(StateChart):
        ajar = State(initial=True)
        shut = State(final=True)
        close = ajar.to(shut)

    def callback(self):
        pass

    callback.__name__ = name
    setattr(Door, name, callback)
    workflow = load_workflow(Door, tmp_path)
    step = workflow.stepper.step("ajar", "close", yes)
    blocks = [block for part in workflow.plan("ajar", step) for block in part.blocks]
    assert (step.state, len(blocks), len(step.taken)) == ("shut", 1, 1)


def nodes_of(package):
    for file in Path(package.__file__).parent.rglob("*.py"):
        yield from ((file, node) for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))))


def private_names_defined_in(package):
    names = set()
    for _, node in nodes_of(package):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names.add(node.name)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
    return {name for name in names if name.startswith("_") and not name.endswith("__")}


def test_the_source_uses_no_private_name_of_the_library():
    private = private_names_defined_in(statemachine) - {"_replace"}  # a named tuple's public method
    assert private
    used = []
    for file, node in nodes_of(watchbill):
        if isinstance(node, ast.Attribute) and node.attr in private:
            if ast.unparse(node.value) not in ("self", "super()"):
                used.append(f"{file.name}: {ast.unparse(node)}")
        elif isinstance(node, ast.ImportFrom) and (node.module or "").startswith("statemachine"):
            names = [*node.module.split("."), *(each.name for each in node.names)]
            used += [f"{file.name}: {name}" for name in names if name.startswith("_") or name == "engines"]
    assert used == []
