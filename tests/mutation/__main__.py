"""Forces each guard of the built-in charts true, and then false. Some test must fail each time.

    python -m tests.mutation [CHART | CHART.GUARD ...]

The tests run once as they are, to learn which of them gets which answer from which guard. A mutant then
meets only those that got the other answer, fastest first, in a fork of this process.
"""

import gc
import os
import signal
import sys
import time
import tomllib
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

import pytest
from _pytest.runner import runtestprotocol

from tests.transitions import BUILT_IN, RULES

SERVED = tuple(f"tests/workflows/test_{name}.py" for name in ("examples", "showing", "watchdog"))
"""These wait for other processes or threads, which a mutant does not reach."""
SURVIVORS = Path(__file__).with_name("survivors.toml")
GUARDS = {f"{machine.title}.{name}": (machine, name) for machine in BUILT_IN for name in machine.guards}


def passes(test):
    test.repr_failure = lambda *_, **__: ""  # Nobody reads it, and it costs more than the test.
    return not any(report.failed for report in runtestprotocol(test, log=False))


class Mutation:
    def __init__(self, guards):
        self.guards, self.seconds, self.fates = guards, {}, {}
        self.witnesses = defaultdict(set)
        """A guard and an answer → the tests that got it."""
        self._trusted = set()

    def pytest_runtestloop(self, session):
        if session.testsfailed:
            pytest.exit("The tests could not be collected.", 1)
        self._record(session.items)
        gc.freeze()  # Or each fork would copy the memory that its collector looks at.
        for guard in self.guards:
            for answer in (True, False):
                mutant = f"{guard}={str(answer).lower()}"
                self.fates[mutant] = fate = self._try(guard, answer)
                if fate != "failed a test":
                    print(f"{mutant} {fate}", flush=True)
        return True

    def _record(self, tests):
        def noting(guard, function):
            def ask(*arguments):
                answer = function(*arguments)
                self.witnesses[guard, bool(answer)].add(test)
                return answer

            return ask

        with pytest.MonkeyPatch.context() as patch:
            for guard in self.guards:
                machine, name = GUARDS[guard]
                patch.setitem(machine.guards, name, noting(guard, machine.guards[name]))
            for test in tests:
                began = time.monotonic()
                if not passes(test):
                    pytest.exit(f"{test.nodeid} fails with no guard forced.", 1)
                self.seconds[test] = time.monotonic() - began

    def _try(self, guard, answer):
        machine, name = GUARDS[guard]
        tests = sorted(self.witnesses[guard, not answer], key=self.seconds.get)
        with pytest.MonkeyPatch.context() as patch:
            patch.setitem(machine.guards, name, lambda *_: answer)
            killer, status = self._fork(tests)
        if not status:
            return "survived"
        if os.waitstatus_to_exitcode(status) == -signal.SIGALRM:
            pytest.exit(f"{killer.nodeid} waits for ever. The engine never waits, so no guard did that.", 1)
        # A test that cannot run twice, or in a fork, would seem to kill every mutant.
        if killer not in self._trusted and self._fork([killer])[1]:
            pytest.exit(f"{killer.nodeid} fails in a fork, with no guard forced.", 1)
        self._trusted.add(killer)
        return "hung or crashed" if os.WIFSIGNALED(status) else "failed a test"

    def _fork(self, tests):
        """The last test that began, and the wait status, which is 0 if all passed."""
        reading, writing = os.pipe()
        if not (child := os.fork()):
            code = 1
            try:
                os.setpgid(0, 0)
                for test in tests:
                    os.write(writing, b".")
                    # Processor time, so that a busy machine kills no mutant.
                    signal.setitimer(signal.ITIMER_PROF, 3 + 5 * self.seconds[test])
                    signal.alarm(120)
                    if not passes(test):
                        break
                else:
                    code = 0
            finally:
                os._exit(code)
        os.close(writing)
        try:
            _, status = os.waitpid(child, 0)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child, signal.SIGKILL)  # what its last test left running
        with os.fdopen(reading, "rb") as pipe:
            begun = len(pipe.read())
        return tests[begun - 1] if begun else None, status


def complaints(fates, reasons):
    for mutant, fate in fates.items():
        if fate == "survived" and not reasons.get(mutant):
            yield f"{mutant} survived. Write a test that it fails, or say why none can in {SURVIVORS.name}."
        if fate != "survived" and mutant in reasons:
            yield f"{mutant} no longer survives. Take it out of {SURVIVORS.name}."
    for mutant in reasons:
        guard, _, answer = mutant.partition("=")
        if guard not in GUARDS or answer not in ("true", "false"):
            yield f"{mutant} is no mutant. Take it out of {SURVIVORS.name}."


def main(names):
    if unknown := set(names) - {part for guard in GUARDS for part in (guard, guard.partition(".")[0])}:
        return f"There is no chart or guard {', '.join(sorted(unknown))}."
    guards = [guard for guard in sorted(GUARDS) if not names or {guard, guard.partition(".")[0]} & set(names)]
    mutation = Mutation(guards)
    options = ["-qqq", "--assert=plain", "--capture=sys", *(f"--ignore={path}" for path in SERVED)]
    if code := pytest.main([*options, *RULES], plugins=[mutation]):
        return code
    tally = Counter(mutation.fates.values())
    print(f"{tally.total()} mutants: " + ", ".join(f"{count} {fate}" for fate, count in tally.most_common()))
    return "\n".join(complaints(mutation.fates, tomllib.loads(SURVIVORS.read_text()))) or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
