"""Outcomes that a scenario cannot script."""

from watchbill.engine.core import Engine
from watchbill.engine.inputs import Result, Start
from watchbill.times.parsing import parse_duration


def intercept(home, kind, *, takes=None, gives=None, times=1_000_000):
    """Changes how long the next effects of that kind take, or what they give. Returns those seen so far."""
    seen, perform = [], home.world.perform

    def changed(effect, *more):
        outcome = perform(effect, *more)
        if not isinstance(effect, kind):
            return outcome
        seen.append(effect)
        if outcome is None or len(seen) > times:
            return outcome
        return parse_duration(takes) if takes else outcome[0], outcome[1] if gives is None else gives

    home.world.perform = changed
    return seen


def single_start(home, mode, *inputs):
    """The view of another engine on the home's state, once its effects are done. Nothing is stored."""
    config = home.simulator.config
    engine = Engine(config, home.simulator.store.load())
    effects = engine.tick(home.now, [Start(mode, "nonce"), *inputs]).effects
    while effects:
        results = [Result(effect, home.world.perform(effect, config, home.now)[1]) for effect in effects]
        effects = engine.tick(home.now, results).effects
    return engine.view
