"""`python -m benchmarks.server PHOTO`: the server under load, beside the folder command."""

import io
import re
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil
from PIL import Image

from benchmarks.folder_rate import cpu_seconds, folder_rate
from benchmarks.sizes import saved_at
from benchmarks.tables import print_table
from benchmarks.timing import PROGRAM

BOUNDARY = "a-boundary-that-no-photo-holds"
BAD_EVERY = 10
FOLDER_COPIES = 150
WATCH_SECONDS = 0.1


@contextmanager
def server() -> Iterator[tuple[psutil.Process, int]]:
    command = [*PROGRAM, "serve", "--port", "0"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(re.findall(r":(\d+)/", process.stderr.readline())[0])
        finally:
            process.terminate()


def multipart(file: bytes) -> bytes:
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="a.jpg"\r\n\r\n'
    return head.encode() + file + f"\r\n--{BOUNDARY}--\r\n".encode()


def call(port: int, path: str, body: bytes | None = None) -> int:
    """Return a request's status. The clients share the cores, so they do as little as they can."""
    headers = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("POST" if body else "GET", path, body, headers)
        answer = connection.getresponse()
        answer.read()
        return answer.status


def bad_files(photo: bytes) -> list[bytes]:
    huge = io.BytesIO()
    Image.new("1", (20000, 20000)).save(huge, "PNG")
    return [b"", b"Dear reader", photo[: len(photo) // 2], b"%PDF-1.7\n%%EOF", huge.getvalue()]


def under_load(photo: Path, clients: int, requests: int) -> Iterator[tuple[str, str]]:
    good, *bad = map(multipart, [photo.read_bytes(), *bad_files(photo.read_bytes())])
    bodies = [
        good if number % BAD_EVERY else bad[number // BAD_EVERY % len(bad)]
        for number in range(1, requests + 1)
    ]
    folder = [folder_rate(photo, FOLDER_COPIES)]
    health, megabytes = [], []
    with server() as (process, port), ThreadPoolExecutor(clients) as pool:
        call(port, "/remove", good)
        started, cpu = time.perf_counter(), cpu_seconds(process, psutil.Process())
        answers = [pool.submit(call, port, "/remove", body) for body in bodies]
        while not all(answer.done() for answer in answers):
            asked = time.perf_counter()
            health.append((call(port, "/health"), time.perf_counter() - asked))
            megabytes.append(process.memory_info().rss / 1e6)
            time.sleep(WATCH_SECONDS)
        seconds = time.perf_counter() - started
        cpu = cpu_seconds(process, psutil.Process()) - cpu
    folder.append(folder_rate(photo, FOLDER_COPIES))

    statuses = Counter(answer.result() for answer in answers)
    rate, fifth = statuses[200] / seconds, len(megabytes) // 5
    folder_rates, folder_cpu, _ = zip(*folder, strict=True)
    waits = [wait * 1000 for _, wait in health]
    yield "Answers", ", ".join(f"{n} of {status}" for status, n in sorted(statuses.items()))
    yield "Photos a second", f"{rate:.1f}"
    yield "The folder command, before and after", "{:.1f} and {:.1f}".format(*folder_rates)
    yield "Ratio to their mean", f"{rate / statistics.mean(folder_rates):.2f}x"
    yield "CPU time a photo, clients included", f"{cpu / statuses[200] * 1000:.0f} ms"
    yield "The folder command's", f"{statistics.mean(folder_cpu) * 1000:.0f} ms"
    peaks = (max(megabytes[part * fifth : (part + 1) * fifth]) for part in range(5))
    yield "Peak memory in each fifth of the run", ", ".join(f"{mb:.0f}" for mb in peaks) + " MB"
    yield "`/health` answered", f"{sum(status == 200 for status, _ in health)} of {len(health)}"
    yield "Its median and longest wait", f"{statistics.median(waits):.0f} and {max(waits):.0f} ms"


@click.command(context_settings={"show_default": True})
@click.argument("photo", type=click.Path(exists=True, path_type=Path))
@click.option("--clients", default=16)
@click.option("--requests", default=500)
def main(photo: Path, clients: int, requests: int) -> None:
    """Send copies of PHOTO, at 12 MP, to a server on loopback. Every tenth file is a bad one."""
    with TemporaryDirectory() as scratch:
        rows = under_load(saved_at(photo, 12, Path(scratch)), clients, requests)
        print_table([(f"{requests} requests from {clients} clients", ""), *rows])


if __name__ == "__main__":
    main()
