"""Clocks for functions and commands."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

PROGRAM = [sys.executable, "-m", "unshade"]
UNSHADE = [*PROGRAM, "--overwrite"]


def race(runners: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Return each runner's median seconds. They take turns, so a busy moment slows all alike."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds):
        for name, runner in runners.items():
            started = time.perf_counter()
            runner()
            times[name].append(time.perf_counter() - started)
    return {name: statistics.median(values) for name, values in times.items()}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: list[object], code: int = 0) -> Cost:
    """Run a command under GNU time, and return its wall time and peak memory."""
    started = time.perf_counter()
    run = subprocess.run(["time", "-f", "%M", *map(str, command)], capture_output=True, text=True)
    seconds = time.perf_counter() - started
    if run.returncode != code:
        raise RuntimeError(run.stderr)
    return Cost(seconds, int(run.stderr.split()[-1]) * 1024 / 1e6)


def median_cost(command: list[object], rounds: int) -> Cost:
    return sorted(cost(command) for _ in range(rounds))[rounds // 2]
