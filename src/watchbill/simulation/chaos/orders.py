"""The keyed workflows of generated homes. Saved scenarios name them, so they stay here."""

from typing import Any

from statemachine import State, StateChart

from watchbill.config.routines import RoutineConfig
from watchbill.workflows import child, command, emit, notify, timeout, wait

ORDERS, PARCELS = "orders", "parcels"


class Order(StateChart[Any]):
    """Reserves each line, waits to be paid, and sends a parcel for each."""

    reserving = State(
        initial=True,
        invoke=command(["reserve"], each="trigger.lines", at_once=2, retry={"attempts": 2, "wait": "20m"}),
    )
    billing = State(invoke=timeout("30h"))
    shipping = State(
        invoke=child(PARCELS, each="trigger.lines", at_once=2, data={"id": "{key}-{item}", "order": "{key}"})
    )
    confirming = State(invoke=timeout("2h"))
    announcing = State(invoke=emit("shipped", data={"id": "{key}"}))
    telling = State(invoke=notify("The order {key} is given up."))
    over = State(final=True)

    done = reserving.to(billing) | shipping.to(confirming) | announcing.to(over) | telling.to(over)
    paid = billing.to(shipping)
    delivered = confirming.to(announcing)
    remind = billing.to(billing)
    timeout = billing.to(telling) | confirming.to(telling)


class Parcel(StateChart[Any]):
    """Tells its order that it has arrived, before that listens."""

    packing = State(initial=True, invoke=command(["pack"]))
    moving = State(invoke=wait("3h"))
    reporting = State(invoke=emit("delivered", key="{trigger.order}"))
    over = State(final=True)

    done = packing.to(moving) | moving.to(reporting) | reporting.to(over)


def is_order(spec: RoutineConfig) -> bool:
    return spec.workflow is not None and spec.workflow.declared == f"{__name__}:{Order.__name__}"
