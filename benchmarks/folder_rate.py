"""The folder command's throughput: what the server and the cluster are measured against."""

import os
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil

from benchmarks.timing import UNSHADE

POLL_SECONDS = 0.1


class Rate(NamedTuple):
    """Measured from when a tenth of the outputs exist until nine tenths do."""

    photos_a_second: float
    cpu_seconds: float  # a photo, over all processes; other load on the machine moves it less
    start_seconds: float  # until the first output


def cpu_seconds(*processes: psutil.Process) -> float:
    total = 0.0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


def _reached(command: psutil.Popen, outputs: Path, count: int) -> tuple[int, float, float]:
    """Wait for `count` outputs. Return how many there are, the time, and the CPU time used."""
    while (done := sum(name[0] != "." for name in os.listdir(outputs))) < count:
        if command.poll() is not None:
            raise RuntimeError(command.stderr.read())
        time.sleep(POLL_SECONDS)
    return done, time.perf_counter(), cpu_seconds(command, *command.children(recursive=True))


def folder_rate(photo: Path, copies: int, *flags: str) -> Rate:
    with TemporaryDirectory() as inputs, TemporaryDirectory() as outputs:
        for number in range(copies):
            shutil.copy(photo, Path(inputs, f"{number}{photo.suffix}"))
        arguments = [*UNSHADE, inputs, "-o", outputs, *flags]
        started = time.perf_counter()
        with psutil.Popen(arguments, stderr=subprocess.PIPE, text=True) as command:
            counts = 1, copies // 10, copies * 9 // 10
            first, early, late = (_reached(command, Path(outputs), count) for count in counts)
            command.communicate()
    photos, seconds, cpu = (after - before for before, after in zip(early, late, strict=True))
    return Rate(photos / seconds, cpu / photos, first[1] - started)
