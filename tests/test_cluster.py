"""`--ray`, on real local clusters."""

import ipaddress
import json
import os
import pickle
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from scenery import encoded, shadowed

from unshade.cluster.connection import private_settings
from unshade.cluster.dispatch import _marker
from unshade.cluster.worker import Worker
from unshade.files.convert import Recipe
from unshade.files.plan import Job

linux = pytest.mark.skipif(sys.platform != "linux", reason="finds a file's reader through /proc")


@pytest.fixture
def two_nodes(monkeypatch):
    for name, value in (private_settings() | {"RAY_USAGE_STATS_ENABLED": "0"}).items():
        monkeypatch.setenv(name, value)
    script = Path(__file__).with_name("two_nodes.py")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with psutil.Popen([sys.executable, script], **pipes) as cluster:
        cluster.address = cluster.stdout.readline().strip()
        yield cluster


@pytest.fixture
def start(run):
    """Start the command in the test's folder, without waiting for it."""
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "unshade", *arguments]
        started.append(psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.terminate()
        process.communicate()


def wait_for(find):
    deadline = time.monotonic() + 120
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def contents(folder):
    files = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def reader_of(path, cluster):
    for process in cluster.children(recursive=True):
        with suppress(OSError):
            if any(link.readlink() == path for link in Path(f"/proc/{process.pid}/fd").iterdir()):
                return process
    return None


def test_a_local_cluster_is_private_and_gives_the_folder_commands_results(run, put, start):
    for number in range(12):
        put(f"in/{number % 3}/{number}.jpg", encoded(shadowed((200 + number, 300)), "JPEG"))
    put("in/scan.pdf", encoded(shadowed(), "PDF"))
    put("in/bad.jpg", b"Dear reader")
    put("out/0/0.jpg", b"from an earlier run")
    arguments = "in", "-o", "out", "--look", "scan", "--json"

    command = start(*arguments, "--ray", "local", "--jobs", "2")
    first = command.stdout.readline()
    wait_for(lambda: len(contents("out")) > 1)
    command.suspend()
    processes = [command, *command.children(recursive=True)]
    sockets = [each for process in processes for each in process.net_connections()]
    programs = " ".join(word for process in processes for word in process.cmdline()[:3])
    command.resume()
    rest, errors = command.stdout.read(), command.stderr.read().decode()

    assert any(each.status == "LISTEN" for each in sockets)
    for address in (end.ip for each in sockets for end in (each.laddr, each.raddr) if end):
        assert ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    assert "gcs_server" in programs
    assert "dashboard.py" not in programs
    assert command.wait() == 1
    wait_for(lambda: not any(p.is_running() and p.status() != "zombie" for p in processes))
    assert not list(Path().rglob(".*"))

    Path("out").rename("on_ray")
    put("out/0/0.jpg", b"from an earlier run")
    plain = run(*arguments, code=1)
    assert contents("on_ray") == contents("out")
    assert first + rest == plain.stdout
    assert [line for line in errors.splitlines() if line.startswith("unshade")] == (
        plain.stderr.splitlines()
    )


@linux
def test_killed_workers_and_nodes_cost_only_the_file_that_keeps_killing(run, put, start, two_nodes):
    for number in range(70):
        put(f"in/{number:02}.jpg")
    run("in", "-o", "expected")
    # A pipe holds its worker in the middle of a parcel, where the test then kills it.
    deadly = Path("in/11.jpg").absolute()
    deadly.unlink()
    os.mkfifo(deadly)
    holder = os.open(deadly, os.O_RDWR)

    command = start("in", "-o", "out", "--json", "--ray", two_nodes.address)
    for death in range(3):
        worker = wait_for(lambda: reader_of(deadly, two_nodes))
        if death == 0:
            assert Path("out/10.jpg").exists()
        worker.kill()
        wait_for(lambda: not reader_of(deadly, two_nodes))
    print(file=two_nodes.stdin, flush=True)
    assert two_nodes.stdout.readline() == "killed\n"
    lines, errors = command.communicate(timeout=180)
    os.close(holder)

    statuses = [json.loads(line)["status"] for line in lines.splitlines()]
    assert statuses == ["written"] * 11 + ["failed"] + ["written"] * 58
    assert "11.jpg: workers keep dying on it" in errors.decode()
    Path("expected/11.jpg").unlink()
    assert contents("out") == contents("expected")


def test_a_worker_that_does_not_share_the_outputs_writes_nothing(put, tmp_path):
    jobs = [Job((put("in/a.jpg"),), tmp_path / "out/a.jpg")]
    with _marker(jobs) as marker:
        assert marker.exists()
    row = Worker(Recipe(), "skip", None, marker)({"number": 0, "jobs": pickle.dumps(jobs)})
    ((status, error),) = pickle.loads(row["outcomes"])
    assert status == "failed"
    assert f"does not share {tmp_path}" in error
    assert not jobs[0].target.exists()


def test_a_finished_batch_needs_no_cluster_and_a_missing_one_is_named(run, put):
    put("in/a.jpg")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*unused.getsockname())
        refused = run("in", "-o", "out", "--ray", address, code=2)
        assert f"cannot join the Ray cluster at {address}" in refused.stderr
        run("in", "-o", "out")
        assert "1 skipped" in run("in", "-o", "out", "--ray", address).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(("--ray", "nearby"), "HOST:PORT"), (("--ray", "local", "-o", "-"), "standard input or")],
)
def test_wrong_arguments_start_no_cluster(run, put, arguments, cause):
    assert cause in run(put("a.jpg"), *arguments, code=2).stderr
