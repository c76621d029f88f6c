"""What the person does about unhandled events and instances, in a home with the generated orders."""

from collections.abc import Iterator

from watchbill.engine import inputs
from watchbill.simulation.chaos.dice import Dice
from watchbill.simulation.chaos.oracles.evidence import Evidence
from watchbill.simulation.chaos.orders import is_order

_OCCASIONS = (inputs.Visit, inputs.Emit, inputs.RunNow, inputs.Resume)
"""Only a scenario's steps give these, so repairs end with its faults."""


def repairs(dice: Dice, seen: Evidence) -> Iterator[object]:
    """Their ids are not known beforehand, so they follow from the seed and what is stored."""
    if not (
        any(isinstance(given, _OCCASIONS) for given in seen.accepted)
        and any(map(is_order, seen.specs.values()))
    ):
        return
    for id, event in seen.stored["named_events"].items():
        if dice.chance(0.15 if event["state"] == "unhandled" else 0.02):
            yield dice.one_of((inputs.Replay, inputs.Replay, inputs.DropEvent))(id)
    for id, instance in seen.stored["instances"].items():
        spec = seen.specs.get(routine := instance["routine"])
        if spec and spec.workflow and dice.chance(0.5 if id in seen.stored["failed_instances"] else 0.03):
            name, state = instance.get("key") or id, dice.one_of(spec.workflow.nodes)
            retry = inputs.Repair(routine, name, "retry")
            others = inputs.Repair(routine, name, "move", state), inputs.Repair(routine, name, "stop")
            yield dice.one_of((retry, retry, *others))
