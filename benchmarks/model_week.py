"""Model calls and tokens in a simulated week, beside a heartbeat that calls every 30 minutes.

Tokens are the prompts that the engine really builds, at four characters each. Answers and tool definitions
are left out on both sides. Run `python -m benchmarks.model_week`.
"""

import sys
from collections import defaultdict, namedtuple
from datetime import datetime, timedelta

from benchmarks import person, report, threads
from watchbill.engine.effects import CallModel
from watchbill.engine.records import EXCERPT, GIST
from watchbill.simulation.home import SimulatedHome

BEAT = timedelta(minutes=30)
BEATS = person.WEEK // BEAT
LONGEST_WAIT = timedelta(minutes=10)
Row = namedtuple("Row", "name calls idle_calls tokens longest_wait")
ASK = "- Is there important mail?\n- Does a meeting need preparing?"
HEARTBEAT = {
    "models": person.HOME["models"],
    "routines": {"pulse": {"every": "30m", "checklist": "HEARTBEAT.md"}},
}


def played(config, steps, replies=()):
    """The home after the week and a last beat's time, and each model call's time, items and tokens."""
    home, calls = SimulatedHome(config, start=person.MONDAY), []
    perform = home.world.perform

    def noting(effect, *more):
        outcome = perform(effect, *more)
        if isinstance(effect, CallModel):
            calls.append((home.now, effect.items, outcome[1].reply.input_tokens))
        return outcome

    home.world.perform = noting
    for reply in replies:
        home.reply(**reply)
    for step in steps:
        home.advance(step["at"] - home.now)
        home.do(step["do"], **{key: value for key, value in step.items() if key not in ("at", "do")})
    home.advance(person.MONDAY + person.WEEK - home.now)
    return home, calls


def asks(step):
    """By how the mail was made up, not by the sorter."""
    return (
        step["do"] == "mail" and not step["automated"] and "could you" in step["body"].split(">")[0].lower()
    )


def row(name, calls, idle_calls, waits):
    longest = f"{max(waits) / timedelta(minutes=1):,.0f} min" if waits else ""
    return Row(name, len(calls), idle_calls, sum(tokens for *_, tokens in calls), longest)


def watch(name, steps, **more):
    """Its model picks every request, so a request's wait ends when the brief first shows it."""
    requests = [step for step in steps if asks(step)]
    picked = [step["id"] for step in steps if asks(step) or step["do"] == "meeting"]
    reply = {"routine": "watch", "important": picked, "takes": "10s"}
    home, calls = played(person.HOME | more, steps, [reply] if steps else [])
    assert home.count("check", source="inbox") >= 7 * 288 and home.count("model_call") == len(calls)
    handed, idle_calls = set(), 0
    for _, items, _ in calls:
        idle_calls += handed.issuperset(items)
        handed.update(items)
    personal = {step["id"] for step in steps if step["do"] == "mail" and not step["automated"]}
    assert personal <= handed, "A person's mail never reached the model."
    shown = {}
    for record in home.records("brief"):
        for each in record["important"]:
            shown.setdefault(each["item"], datetime.fromisoformat(record["at"]))
    waits = [shown[step["id"]] - step["at"] for step in requests]
    assert max(waits, default=LONGEST_WAIT) <= LONGEST_WAIT, f"A request waited {max(waits)}."
    return row(name, calls, idle_calls, waits)


def heartbeat(name, steps, excerpt=EXCERPT):
    """Its checklist gains each new mail and meeting once."""
    news, waits = defaultdict(list), []
    for step in steps:
        if step["do"] == "mail":
            beat = (step["at"] - person.MONDAY) // BEAT
            news[beat].append(f"{step['from']}: {step['subject']}\n{step['body'][:excerpt]}")
            waits += [person.MONDAY + (beat + 1) * BEAT - step["at"]] if asks(step) else []
        elif step["do"] == "meeting":
            news[(step["starts"] - person.MONDAY) // BEAT - 8].append(f"{step['title']}, {step['with']}")
    checklists = [
        {"at": person.MONDAY + (beat + 0.5) * BEAT, "do": "checklist", "routine": "pulse"}
        | {"text": "\n".join([ASK, *news[beat]])}
        for beat in range(BEATS)
    ]
    _, calls = played(HEARTBEAT, checklists)
    assert len(calls) == BEATS
    return row(name, calls, sum(not news[beat] for beat in range(BEATS)), waits)


def main():
    instructed = {"watch": {"prompt": "Mail from the school is always important."}}
    rows, met = [], True
    for name, steps in (("Plain mail", person.week(0)), ("Threads and newsletters", threads.week(0))):
        ours, theirs = watch(f"{name}: the default watch", steps), heartbeat(f"{name}: the heartbeat", steps)
        met &= ours.tokens < theirs.tokens and not ours.idle_calls
        rows += [
            ours,
            watch(f"{name}: the watch with a `prompt`", steps, routines=instructed),
            theirs,
            heartbeat(f"{name}: the heartbeat, shown {GIST} characters", steps, GIST),
        ]
    rows += [watch("Empty week: the default watch", []), heartbeat("Empty week: the heartbeat", [])]
    report.table(
        "Model calls in a week",
        ["", "Calls", "With nothing new", "Tokens", "A request's longest wait"],
        [[*each[:3], f"{each.tokens:,}", each.longest_wait] for each in rows],
    )
    return met


if __name__ == "__main__":
    sys.exit(not main())
