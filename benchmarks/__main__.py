"""Runs the benchmarks that are named, or all, each in a process of its own. It exits with 1 on any miss."""

import subprocess
import sys

from benchmarks import report

# The first is not timed, so the idle services can start up beside it.
NAMES = (
    *("model_week", "quiet_year", "burst", "steps", "instances"),
    *("scale", "store", "age", "quiet_check", "idle"),
)


def command(name):
    return [sys.executable, "-m", f"benchmarks.{name}"]


def main(names):
    if unknown := set(names) - set(NAMES):
        sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {', '.join(NAMES)}.")
    print(f"Measured on {report.hardware()}.", flush=True)
    # It mostly sleeps, so its five minutes pass while the others run.
    idle = "idle" in names and subprocess.Popen(command("idle"), stdout=subprocess.PIPE, text=True)
    codes = {name: subprocess.call(command(name)) for name in names if name != "idle"}
    if idle:
        print(idle.communicate()[0], end="")
        codes["idle"] = idle.returncode
    if failed := [name for name, code in codes.items() if code]:
        sys.exit(f"Missed a target, or could not run: {', '.join(failed)}.")


if __name__ == "__main__":
    main(sys.argv[1:] or NAMES)
