"""The steps of the `fleet-command` chart, as SQL. Nothing else changes a command's state.

To read a command, step the chart and then store the result would take two round trips, and the command could
change between them. So the chart is stepped beforehand, for each state and each value of its guards. One
statement then compares a row with those cases, under the row's lock, and stores the step that matches.
"""

from collections.abc import Iterator
from itertools import product

from watchbill.charts.base import label
from watchbill.charts.fleet import FleetCommandChart
from watchbill.charts.stepping import Step, stepper_for

_STEPPER = stepper_for(FleetCommandChart)
INITIAL = _STEPPER.initial

_GUARDS = {
    "expired": "expires <= now()",
    "known_to_wake": "id = ANY(%(known)s)",
    "abandoned": "expires < now() - interval '1 hour'",
}
_ACTIONS: dict[str, dict[str, str]] = {
    "give_to_wake": {},  # The statement returns the row.
    "keep_answer": {"answer": "%(answer)s", "expires": "now()"},
    "erase_request": {"request": "''"},
}
"""The columns that each sets."""


def statement(event: str, commands: str) -> str:
    """Gives the event to the rows that meet the condition `commands`. It can be part of a WITH clause.

    It returns `id`, `place`, `request` and the new `state` of each that took a transition.
    """
    steps = dict(_cases(event))
    where = f"({commands}) AND ({' OR '.join(steps)})"
    changes = {case: _changes(step) for case, step in steps.items()}

    def new(column: str) -> str:
        # Not a join with the cases: PostgreSQL would skip a row that changed while it waited for the lock.
        branches = (f"WHEN {case} THEN {each.get(column, column)}" for case, each in changes.items())
        return f"CASE {' '.join(branches)} END"

    [deletes] = {_STEPPER.is_final(step.state) for step in steps.values()}  # No statement can do both.
    if deletes:
        final = f"{new('state')} AS state"
        return f"DELETE FROM watchbill.commands WHERE {where} RETURNING id, place, request, {final}"
    columns = sorted({column for each in changes.values() for column in each})
    assignments = ", ".join(f"{column} = {new(column)}" for column in columns)
    return f"UPDATE watchbill.commands SET {assignments} WHERE {where} RETURNING id, place, request, state"


def _cases(event: str) -> Iterator[tuple[str, Step]]:
    """Each step that the event can cause, after the condition on a row under which it does."""
    for state in map(label, FleetCommandChart.states_map.values()):
        for values in product((False, True), repeat=len(_GUARDS)):
            if step := _STEPPER.step(state, event, dict(zip(_GUARDS, values, strict=True)).__getitem__):
                asked = (f"{'' if held else 'NOT '}({_GUARDS[name]})" for name, held in step.guards.items())
                yield " AND ".join([f"state = '{state}'", *asked]), step


def _changes(step: Step) -> dict[str, str]:
    changes = {"state": f"'{step.state}'"}
    for action in step.actions:
        changes |= _ACTIONS[action]
    return changes
