"""Run the bundled networks in ONNX Runtime, offline."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from unshade.light.threads import loaded_once, thread_count

# ONNX Runtime uploads telemetry unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

WEIGHTS = Path(__file__).parents[1] / "weights"
REUSED_BYTES = 16_000_000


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
