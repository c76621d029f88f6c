"""`watchbill why`, for a simulated home."""

from watchbill.engine import reports
from watchbill.errors import Refused
from watchbill.explaining import explain, records_for, runs_told, time_asked
from watchbill.simulation.simulator import Simulator
from watchbill.values import Json


def why(simulator: Simulator, routine: str, at: str | None = None, key: str | None = None) -> Json:
    """As `watchbill why --json`. The simulator must have been made with `keep_journal=True`."""
    if not simulator.tick_now() or simulator.engine is None:
        raise Refused("The simulated home is asleep, down or not started. Advance the clock first.")
    context = simulator.engine.view
    view = reports.routine(context, routine)
    records = records_for(simulator.store.journal(routine), time_asked(view, context.now, at), key)
    status = reports.status_of(context, routine, runs_told(records), key)
    return explain(context.config, status, view, records, at, key)
