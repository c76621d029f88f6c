"""Results are printed as the Markdown of docs/performance.md."""

import os
import platform
from pathlib import Path


def table(title, heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    print(f"\n## {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), sep="\n", flush=True)


def verdict(what, factor, *, must, aim):
    """Whether the factor that it must reach is reached."""
    reached = "the aim is met" if factor >= aim else "the aim is missed" if factor >= must else "**MISSED**"
    print(f"\n{what}: {factor:.1f}×. It must reach {must}×, and aims at {aim}×: {reached}.", flush=True)
    return factor >= must


def hardware():
    models = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if "model name" in line)
    processor = next(models, "").partition(":")[2].strip() or platform.machine()
    return f"{os.cpu_count()} cores of {processor}, Linux, Python {platform.python_version()}"


def megabytes(pid, name="VmRSS"):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status[name].split()[0]) * 1024 / 1e6


def processor_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def at_most(what, factor, most):
    print(f"\n{what}: {factor:.2f}×. It must stay under {most}×: {'met' if factor < most else '**MISSED**'}.")
    return factor < most
