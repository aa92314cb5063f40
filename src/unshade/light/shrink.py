"""Make the small copy of a photo on which its light is estimated."""

import math

import cv2
import numpy as np

AREA = 384 * 288  # more pixels score no better on real pairs, and cost the speed margin
MULTIPLE = 32  # the network halves its input five times
LONGEST = 2048


def _resize(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Averaging all of 12 MP takes longer than the network, so each pixel averages four samples.
    double = cv2.resize(pixels, (2 * size[0], 2 * size[1]))
    small = cv2.resize(double, size, interpolation=cv2.INTER_AREA)
    return cv2.convertScaleAbs(small, alpha=1 / 257) if small.dtype == np.uint16 else small


def shrink(pixels: np.ndarray, alpha: np.ndarray | None = None) -> np.ndarray:
    """Return an HxWx3 uint8 RGB copy of about `AREA` pixels, whatever the photo's size and depth.

    Transparent parts become the colour of the brighter visible ones, so that what hides under
    them is not taken for shadow.
    """
    height, width = pixels.shape[:2]
    scale = math.sqrt(AREA / (height * width))
    columns, rows = (
        min(max(round(side * scale / MULTIPLE), 2) * MULTIPLE, LONGEST) for side in (width, height)
    )
    small = _resize(pixels, (columns, rows))
    if small.ndim == 2:
        small = cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)
    if alpha is not None:
        opacity = _resize(alpha, (columns, rows))
        hidden = opacity < 0.9 * opacity.max()
        if hidden.any():
            small[hidden] = np.percentile(small[~hidden], 90, axis=0)
    return small
