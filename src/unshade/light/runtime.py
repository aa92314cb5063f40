"""Run the bundled networks in ONNX Runtime, offline."""

import os
import threading
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

# ONNX Runtime uploads telemetry unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

WEIGHTS = Path(__file__).parents[1] / "weights"
TINY = {"subject"}  # done before a second thread has woken

_loading = threading.Lock()


def thread_count() -> int:
    """Return the threads to spend on one image. `cv2.setNumThreads` is the one switch for it."""
    return min(max(cv2.getNumThreads(), 1), 4)


@cache
def _session(name: str, threads: int, process: int) -> Any:
    # `process` only keys the cache: a session inherited through fork is unsafe to use or destroy.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Spinning on after a run would take cores from the full-size pass that follows it.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    weights = (WEIGHTS / f"{name}.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def run_network(name: str, **inputs: np.ndarray) -> list[np.ndarray]:
    """Run a network on one sample, loading it on first use. Safe across threads.

    `name` is that of a bundled file, or an absolute path, less its `.onnx`.
    """
    with _loading:
        session = _session(name, 1 if name in TINY else thread_count(), os.getpid())
    batch = {key: array[None] for key, array in inputs.items()}
    return [output[0] for output in session.run(None, batch)]
