"""Run the bundled networks in ONNX Runtime, offline."""

import os
import threading
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

# ONNX Runtime uploads telemetry unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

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
    weights = (files("unshade") / "weights" / f"{name}.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


def run_network(name: str, features: np.ndarray) -> list[np.ndarray]:
    """Run a bundled network on one sample, loading it on first use. Safe across threads."""
    with _loading:
        session = _session(name, thread_count(), os.getpid())
    return [output[0] for output in session.run(None, {"features": features[None]})]
