"""`watchbill simulate --chaos`: tries seeds until one fails, and saves that one."""

import json
import shlex
import sys
from collections import Counter
from datetime import timedelta
from pathlib import Path

import tomli_w

from watchbill.cli.options import say
from watchbill.cli.simulating import progress
from watchbill.errors import WatchbillError
from watchbill.simulation.chaos.cases import Case, make_case
from watchbill.simulation.chaos.trials import Trial, shrink, try_case
from watchbill.simulation.summary import counted
from watchbill.terminal import without_controls
from watchbill.times import wording

_FIGURES = ("ticks", "crashes", "runs", "model_calls", "tool_calls", "mails", "handovers")


def try_seeds(own: Path | None, seeds: range, *, as_json: bool) -> bool:
    """Whether every invariant held."""
    totals, span = Counter[str](), timedelta()
    with progress(as_json=as_json) as on_progress:
        for seed in seeds:
            case = make_case(seed, own)
            trial = try_case(case)
            if as_json:
                print(json.dumps(_line(seed, trial)), flush=True)
            if trial.violation:
                break
            totals, span = totals + trial.counts, span + trial.span
            on_progress((seed + 1 - seeds.start) / (seeds.stop - seeds.start))
    if trial.violation:
        print(without_controls(f"Seed {seed} failed. {trial.violation}"), file=sys.stderr, flush=True)
        _save(shrink(case, trial)[0])
    elif not as_json:
        tried = f"seed {seed}" if seed == seeds.start else f"seeds {seeds.start} to {seed}"
        say(f"Every invariant held for {tried}, over {counted(span.days, 'simulated day')}.")
        say("\n".join(f"{totals[name]:>12,} {name.replace('_', ' ')}" for name in _FIGURES))
    return trial.violation is None


def _line(seed: int, trial: Trial) -> dict[str, object]:
    broken = trial.violation
    failure = broken and {"invariant": broken.invariant, "at": broken.at.isoformat(), "detail": broken.detail}
    days = round(trial.span / timedelta(days=1), 2)
    return {"seed": seed, "broken": failure, "days": days} | {name: trial.counts[name] for name in _FIGURES}


def _save(case: Case) -> None:
    try:
        case.file.write_text(tomli_w.dumps(case.table), encoding="utf-8", newline="\n")
    except OSError as error:
        raise WatchbillError(
            f"Cannot save {case.file}: {error.strerror}. Free it, and try that seed again."
        ) from None
    steps, command = wording.count(len(case.table["steps"]), "step"), shlex.quote(str(case.file))
    print(without_controls(f"Replay it, cut down to {steps}: watchbill simulate {command}"), file=sys.stderr)
