"""Find the false shadow in a mask."""

from typing import NamedTuple

import numpy as np

from unshade.guard.detector import Detector
from unshade.guard.erasing import false_shadow
from unshade.guard.layers import LastLayers
from unshade.guard.shipped import DETECTOR, LETTERING, shipped_layers

SURE, OVERLAP = 0.6, 0.3


class Finding(NamedTuple):
    boxes: np.ndarray  # Nx4, as shares of the width and height
    false: np.ndarray  # HxW float32, positive where shadow would be false


def find(seen: np.ndarray, layers: LastLayers, detector: Detector = DETECTOR) -> Finding:
    """Look at `planes` of the size that `shrink` gives."""
    maps, mask = detector.look(seen), seen[..., 3]
    regions = detector.detect(maps, layers)
    real = len(shipped_layers().rows) - 1
    lettering = regions.chances[:, [LETTERING, real]].sum(axis=1)
    taught = regions.chances[:, real + 1 :].sum(axis=1)
    # Every likely box is erased, since together they cover a line better than the best one does.
    false = false_shadow(
        mask, maps.strokes[0], regions.boxes[lettering > SURE], regions.boxes[taught > SURE]
    )
    shown = regions.boxes[regions.likely(np.maximum(lettering, taught), SURE, OVERLAP)]
    return Finding(shown / (mask.shape[::-1] * 2), false)
