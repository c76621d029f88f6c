"""Generates a seed's replies: models that fail, hang, talk nonsense, overspend, or call forbidden tools."""

from collections.abc import Iterator, Sequence

from watchbill.config.home import Config
from watchbill.config.routines import WATCH_ID
from watchbill.simulation.chaos.dice import Dice
from watchbill.values import Json

_FAILURES = ("transient", "transient", "rate_limit", "usage_limit", "signed_out", "fatal", "hang")
_NONSENSE = ("", "Sure!", "{}", '{"important": 7}', '{"important": ["nobody"]}', '{"quiet": tr', "[]")


def make_replies(dice: Dice, config: Config, tools: Sequence[str], mail_ids: Sequence[str]) -> list[Json]:
    picked = [id for id in mail_ids if dice.chance(0.4)]
    preps = [f"chaos-meeting-{day}-0" for day in range(7)]
    usual: Json = {"important": picked + preps, **dice.perhaps(0.5, needs_reply=[True])}
    watches = [name for name, spec in config.routines.items() if spec.checks]
    replies: list[Json] = []
    for name in dict.fromkeys([*config.routines, WATCH_ID][: None if not watches else -1]):
        if name in watches or name not in config.routines:
            script = _of_watch(dice, usual, tools, mail_ids)
        else:
            script = _of_task(dice, config, tools)
        replies += ({"routine": name, "times": 1, **reply} for reply in script)
    for name, bot in config.bots.items():
        script = _of_chief(dice, config, tools) if bot.chief else _of_task(dice, config, tools)
        replies += ({"bot": name, "times": 1, **reply} for reply in script)
    return [*replies, usual]


def _slow(dice: Dice) -> Json:
    return dice.perhaps(0.25, takes=("3s", "50s", "2m")) | dice.perhaps(0.15, tokens=(30_000, 60_000))


def _failure(dice: Dice) -> Json:
    fail = dice.one_of(_FAILURES)
    resets = dice.perhaps(0.7, resets=("20s", "5h", "20h")) if fail.endswith("limit") else {}
    return {"fail": fail, "times": dice.between(1, 3), **resets}


def _call(dice: Dice, config: Config, tools: Sequence[str]) -> Json:
    arguments: Json = {name: {"number": dice.between(1, 2)} for name in (*tools, "invented")} | {
        "ask_person": {},
        "remember": {"note": "A fact."},
        "coordinate_bots": {"bot": dice.one_of(config.bots), "brief": "Take this over."},
        "create_routine": {"id": "made", "prompt": "Do it.", "every": "19h"},
        "delete_routine": {"id": "made"},
    }
    tool = dice.one_of([*tools, *tools, *tools, *arguments])
    return {"tool": tool, "args": arguments[tool], "times": dice.one_of((1, 1, 2, 3)), **_slow(dice)}


def _of_task(dice: Dice, config: Config, tools: Sequence[str]) -> Iterator[Json]:
    for _ in range(dice.between(0, 12)):
        if dice.chance(0.5):
            yield _call(dice, config, tools)
        yield _failure(dice) if dice.chance(0.35) else {"text": "Something came up.", **_slow(dice)}


def _of_chief(dice: Dice, config: Config, tools: Sequence[str]) -> Iterator[Json]:
    for reply in _of_task(dice, config, tools):
        if dice.chance(0.3):
            yield {"tool": "retry_thread", "args": {"thread": "$thread"}}
        yield reply


def _of_watch(dice: Dice, usual: Json, tools: Sequence[str], mail_ids: Sequence[str]) -> Iterator[Json]:
    for _ in range(dice.between(0, 8)):
        yield usual | _slow(dice) | {"times": dice.between(1, 3)}
        if mail_ids and dice.chance(0.4):
            first = dice.between(0, min(len(mail_ids), 12))
            for id in mail_ids[first : first + 4]:
                yield {"tool": "save_draft", "args": {"id": id, "body": "Thanks."}}
        bad = [_failure(dice), {"text": dice.one_of(_NONSENSE)}, {"tool": dice.one_of([*tools, "invented"])}]
        yield dice.one_of(bad)
