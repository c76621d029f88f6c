"""The keys that name instances."""

from typing import Any

from watchbill.config.routines import RoutineConfig
from watchbill.engine.common import must_exist
from watchbill.engine.events import Trouble
from watchbill.engine.state import Instance, Run
from watchbill.engine.view import View
from watchbill.errors import NotFound
from watchbill.values import Failure
from watchbill.workflows import templates

MAX_KEY = 200


def key_for(spec: RoutineConfig, trigger: Any, given: str = "") -> str:
    """Empty if the routine has no instances, or the data gives no usable key and the sender none."""
    if not (spec.workflow and spec.key):
        return given if spec.workflow else ""
    try:
        return key_from(spec.key, {"trigger": trigger})
    except Failure:
        return given


def key_from(template: str, data: dict[str, Any]) -> str:
    """Raises Failure."""

    def plain(value: Any) -> str:
        if value is None or value == "" or isinstance(value, dict | list):
            raise Failure(f"The key {template} needs text or a number.", remedy="Check the data.")
        return templates.as_text(value)

    key = " ".join(templates.fill(template, data, plain).split())
    if len(key) > MAX_KEY or not key.isprintable():
        raise Failure(
            f"The key {template} is over {MAX_KEY} characters, or not plain text.", remedy="Check the data."
        )
    return key


def is_taken(view: View, routine: str, key: str) -> bool:
    place = f"{routine}/{key}"
    return bool(key) and (view.tables.size("instance_for", place) + view.tables.size("start_for", place) > 0)


def room_for_instances(view: View, routine: str) -> int:
    """Failed ones count, since they keep their data."""
    return view.limits.max_instances - view.tables.size("instances_of", routine)


def instance_named(view: View, routine: str, name: str) -> Instance:
    """By its key, or else by its id."""
    keyed: list[Instance] = view.tables.first("instance_for", f"{routine}/{' '.join(name.split())}")
    instance = keyed[0] if keyed else view.tables.instances.get(name.strip())
    if instance is None or instance.routine != routine:
        must_exist(routine, "routine", view.tables.routines)
        raise NotFound(
            f"{routine[:80]} has no live or failed instance {name[:80]!r}. See `watchbill instances`."
        )
    return instance


def failed_trouble(run: Run, failure: Failure) -> Trouble:
    name, instance = run.routine or "", run.work.key or run.id
    what, cause = f"The instance {instance} of {name} failed.", failure.cause
    fix = f"{failure.remedy} Retry, move or stop it: see `watchbill instances {name}`.".strip()
    return Trouble("instance", name, what, cause, fix, name, details=(f"{instance}: {cause}",))
