"""Join a Ray cluster, or start one that keeps to this machine."""

import logging
import os
import re
import secrets
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from unshade.errors import UnshadeError

CONNECT_SECONDS = 10
OBJECT_STORE_BYTES = 200 * 2**20  # only file names and outcomes pass through it


def private_settings() -> dict[str, str]:
    """Return the environment of a cluster that other machines and other users cannot reach."""
    return {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, this means loopback only
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }


@contextmanager
def without_dashboard() -> Iterator[None]:
    """Keep a head node from starting the dashboard's process.

    With the dashboard and usage reporting both off, Ray still starts it, and it then calls the
    cloud providers' metadata addresses. No setting prevents that.
    """
    with patch("ray._private.node.Node.start_api_server"):
        yield


def _connect(address: str, cores: int | None) -> None:
    import ray

    quiet: dict[str, Any] = {"logging_level": logging.CRITICAL, "log_to_driver": False}
    if address == "local":
        with without_dashboard():
            ray.init(
                address,
                num_cpus=cores,
                num_gpus=0,
                object_store_memory=OBJECT_STORE_BYTES,
                include_dashboard=False,
                **quiet,
            )
        return
    try:
        if address != "auto":  # Ray would try for many minutes, deaf to Ctrl-C
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
        ray.init(address, **quiet)
    except (OSError, RuntimeError, ValueError) as error:
        raise UnshadeError(f"cannot join the Ray cluster at {address}: {error}") from error


def check_address(address: str) -> None:
    if not (find_spec("ray") and find_spec("pyarrow")):
        raise UnshadeError('--ray needs the ray extra: pip install "ray[data]"')
    if not re.fullmatch(r"local|auto|[^/]+:\d{1,5}", address):  # Ray Data does not work over ray://
        raise UnshadeError(f"--ray takes local, auto or the head node's HOST:PORT, not {address!r}")


@contextmanager
def connected(address: str, cores: int | None) -> Iterator[None]:
    """Be connected to the cluster at `address`, or to a `local` one of `cores` cores."""
    # Ray reads these as it is imported.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == "local":
        os.environ.update(private_settings())
    import ray

    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")  # or it prints over our report
    with redirect_stdout(sys.stderr):  # where Ray's news of dead workers belongs
        try:
            _connect(address, cores)
            yield
        finally:
            ray.shutdown()
