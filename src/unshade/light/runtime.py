"""Run the bundled networks in ONNX Runtime, offline."""

import os
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

# ONNX Runtime uploads telemetry unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

WEIGHTS = Path(__file__).parents[1] / "weights"
REUSED_BYTES = 16_000_000


def thread_count() -> int:
    """Return the threads to spend on one image. `cv2.setNumThreads` is the one switch for it."""
    return min(max(cv2.getNumThreads(), 1), 4)


def loaded_once(load: Callable[[str, int], Any]) -> Callable[[str, int], Any]:
    """Keep the models that `load` makes from a name and a thread count. Safe across threads."""
    lock = threading.Lock()
    # Kept for each process: a session inherited through fork is unsafe to use or destroy.
    cached = cache(lambda process, name, threads: load(name, threads))

    def model(name: str, threads: int) -> Any:
        with lock:
            return cached(os.getpid(), name, threads)

    return model


@loaded_once
def _session(name: str, threads: int) -> Any:
    import onnxruntime

    # Once glibc has seen a block this large freed, it keeps smaller ones for reuse. Otherwise every
    # small map of every photo gets fresh pages, which costs a tenth of a 12 MP page's time.
    np.empty(REUSED_BYTES, np.uint8)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Spinning on after a run would take cores from the full-size pass that follows it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    weights = (WEIGHTS / f"{name}.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def run_network(name: str, *, threads: int = 0, **inputs: np.ndarray) -> list[np.ndarray]:
    """Run a network on one sample, loading it on first use.

    `name` is that of a bundled file, or an absolute path, less its `.onnx`.
    """
    session = _session(name, threads or thread_count())
    batch = {key: array[None] for key, array in inputs.items()}
    return [output[0] for output in session.run(None, batch)]
