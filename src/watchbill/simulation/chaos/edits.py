"""The changes that a seed's reloads make to a config. Each leaves it valid."""

from collections.abc import Iterator

from watchbill.config.home import Config
from watchbill.simulation.chaos.dice import Dice
from watchbill.simulation.chaos.homes import CRONS, HELPERS, PERIODS, ZONES
from watchbill.simulation.chaos.orders import PARCELS
from watchbill.simulation.simulator import merged
from watchbill.values import Json

_NEWCOMER = "chaos-assistant"


class Editor:
    def __init__(self, dice: Dice, config: Config, table: Json, *, generated: bool) -> None:
        """`table` is the config as it is written. Only a generated one is known to suit every edit."""
        self._dice, self._config, self._generated = dice, config, generated
        self._original = self._current = table

    def next_edit(self) -> Json:
        makers = [self._of_routine, self._of_routine, self._of_assistant, *[self._of_home] * self._generated]
        edit = self._dice.one_of(list(self._dice.one_of(makers)()) or [{}])
        self._current = merged(self._current, edit)
        return edit

    def _toggled(self, table: str, name: str, keys: Json) -> Json:
        return {table: {name: False if name in self._current.get(table, {}) else keys}}

    def _of_routine(self) -> Iterator[Json]:
        dice, config = self._dice, self._config
        # One whose moment has passed could not be put back.
        if not (names := [name for name, spec in config.routines.items() if not spec.at]):
            return
        name = dice.one_of(names)
        keys, spec = self._original["routines"][name], config.routines[name]
        edits: list[Json] = [{"catch_up": dice.one_of(("last", "none", "all"))}, {"jitter": dice.span(3_600)}]
        if not (spec.active_hours or spec.checks) and (spec.cron or spec.every):
            edits += [{"cron": dice.one_of(CRONS)} if spec.cron else {"every": dice.one_of(PERIODS)}] * 2
        if spec.grant in ("review", "act"):
            edits.append({"grant": "question"})
        if self._generated:
            edits += [{"bot": dice.one_of(config.bots)}, {"overlap": dice.one_of(("skip", "queue"))}]
            edits += [{"deliver": dice.one_of(("brief", "message"))}] * (config.kind == "personal")
        # In full, as the routine may have been removed by then.
        yield from ({"routines": {name: keys | edit}} for edit in edits)
        if not (self._generated and name == PARCELS):  # A step names it.
            yield self._toggled("routines", name, keys)

    def _of_assistant(self) -> Iterator[Json]:
        config, bots = self._config, self._original.get("bots", {})
        if bots and config.kind == "personal" and not any(bot.assistant for bot in config.bots.values()):
            yield self._toggled(
                "bots", _NEWCOMER, bots[config.proactive_bot] | {"assistant": True, "chief": False}
            )

    def _of_home(self) -> Iterator[Json]:
        dice = self._dice
        yield {"timezone": dice.one_of(ZONES)}
        yield {"helpers": False if "helpers" in self._current else HELPERS}
        yield {"quiet_hours": dice.one_of(("21:00-08:00", "12:00-13:00"))}
        yield {"daily_cost": dice.one_of((0.05, 1))}
        yield {
            "bots": {
                dice.one_of(self._config.bots): {"apps": dice.one_of((["mail"], ["mail", "calendar"], []))}
            }
        }
        yield self._toggled("mail", "work", {"maildir": "work"})
        yield self._toggled("channels", "desk", {"console": True})
