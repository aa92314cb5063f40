"""The detectors that the tables compare."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from unshade.guard.detector import Detector
from unshade.guard.merging import Rule
from unshade.guard.proposals import Maps
from unshade.guard.shipped import DETECTOR, RULE

RULES = {"no merging": None, "the paper's merging": Rule(), "our merging": RULE}
SWEEPS = {
    "alpha": [0.4, 0.5, 0.6, 0.7],
    "beta": [0, 0.05, 0.1, 0.15, 0.2],
    "gamma": [0, 0.2, 0.4, 0.6, 0.8, 1],
}


@lru_cache(1200)
def _maps(name: str, pixels: bytes, shape: tuple[int, ...]) -> Maps:
    return replace(DETECTOR, name=name).look(np.frombuffer(pixels, np.uint8).reshape(shape))


class Remembering(Detector):
    """Runs the backbone once for an image, however many rules are tried on it."""

    def look(self, planes: np.ndarray) -> Maps:
        return _maps(self.name, planes.tobytes(), planes.shape)


def guard_with(rule: Rule | None) -> Detector:
    return Remembering(DETECTOR.name, rule, DETECTOR.proposals)
