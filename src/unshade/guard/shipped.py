"""The bundled guard: its detector, its last layers, and the examples that they were fitted to."""

import hashlib
from functools import cache

import numpy as np

from unshade.guard.detector import Detector
from unshade.guard.layers import Examples, LastLayers
from unshade.guard.merging import Rule
from unshade.light.runtime import WEIGHTS

RULE = Rule(signed_gap=True, vertical=True, continuity=0.9, keep_parts=True)
DETECTOR = Detector("guard", RULE, proposals=64)
LAYERS_FILE = WEIGHTS / "guard_layers.npz"
# The classes: background, generated lettering, the base symbols, real lettering, then any taught.
LETTERING = 1


@cache
def shipped_layers() -> LastLayers:
    with np.load(LAYERS_FILE) as stored:
        return LastLayers(stored["rows"], stored["regressor"])


def shipped_examples() -> Examples:
    """Return the balanced set. Teaching fits to it as well, so that nothing is forgotten."""
    with np.load(LAYERS_FILE) as stored:
        return Examples(stored["embeddings"].astype(np.float32), stored["labels"], stored["deltas"])


@cache
def fingerprint() -> str:
    """Identify the weights that a taught guard builds on. These layers fit no other detector."""
    return hashlib.sha256(LAYERS_FILE.read_bytes()).hexdigest()
