"""`watchbill why`, for a simulated home."""

from watchbill.engine import reports
from watchbill.errors import Refused
from watchbill.explaining import explain
from watchbill.simulation.simulator import Simulator
from watchbill.values import Json


def why(simulator: Simulator, routine: str, at: str | None = None) -> Json:
    """As `watchbill why --json`. The simulator must have been made with `keep_journal=True`."""
    if not simulator.tick_now() or simulator.engine is None:
        raise Refused("The simulated home is asleep, down or not started. Advance the clock first.")
    context = simulator.engine.view
    view = reports.routine(context, routine)
    return explain(context.config, reports.status(context), view, simulator.store.journal(routine), at)
