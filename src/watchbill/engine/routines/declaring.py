"""The checks on a declaration that depend on the time and the state."""

from watchbill.config import checks
from watchbill.config.home import Config
from watchbill.config.loading import errors_located_in
from watchbill.config.routines import RoutineConfig
from watchbill.engine.routines.slots import Schedule
from watchbill.engine.view import View
from watchbill.errors import ConfigError
from watchbill.times.parsing import in_utc, zone_named


def check_against_state(view: View, config: Config) -> None:
    """Whether a schedule can ever fire depends on the time, and on whether the home knows it already."""
    with errors_located_in(config.file):
        for name, spec in config.routines.items():
            check_if_new(view, config, name, spec)


def check_if_new(view: View, config: Config, name: str, spec: RoutineConfig) -> None:
    if spec.on in (f"{name}.ended", f"{name}.succeeded", f"{name}.failed"):
        problem = "a routine cannot wake itself, so it can never fire. Name another event, or use every."
        raise ConfigError(f"routines.{name}.on", problem)
    if spec.at or spec.active_hours:
        known = view.tables.routines.get(name)
        zone = zone_named(spec.timezone or config.timezone or view.tables.home.reported_zone)
        if spec.at and spec.expires and in_utc(spec.expires, zone) <= in_utc(spec.at, zone):
            problem = "it expires before it is due, so it can never fire. Move or remove expires."
            raise ConfigError(f"routines.{name}.expires", problem)
        if not known or not Schedule(name, spec, zone).same_timing(known.schedule):
            checks.check_not_past(config, name, spec, zone, view.now)
        checks.check_hours(name, spec, zone, known.created if known else view.now)
