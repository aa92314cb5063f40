"""Make the small copy of a photo on which its light is estimated."""

import math

import cv2
import numpy as np

AREA = 384 * 288  # more pixels score no better on real pairs, and cost the speed margin
MULTIPLE = 32  # the network halves its input five times
LONGEST = 2048


def eight_bit(pixels: np.ndarray) -> np.ndarray:
    """Return bool, uint8 or uint16 pixels as uint8."""
    if pixels.dtype == bool:
        return pixels * np.uint8(255)
    return cv2.convertScaleAbs(pixels, alpha=1 / 257) if pixels.dtype == np.uint16 else pixels


def eight_bit_rgb(pixels: np.ndarray) -> np.ndarray:
    """Return grey or RGB pixels of any depth as HxWx3 uint8."""
    pixels = eight_bit(pixels)
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if pixels.ndim == 2 else pixels


def halved(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _resize(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    # Averaging all of 12 MP takes longer than the network, so each pixel averages four samples.
    # A large photo's rows are thinned first: two that touch say little more than one.
    skip = max(0, len(pixels) // (2 * size[1]) - 1) | 1  # odd, so that the rows kept are centred
    double = cv2.resize(pixels[skip // 2 :: skip], (2 * size[0], 2 * size[1]))
    return eight_bit_rgb(cv2.resize(double, size, interpolation=cv2.INTER_AREA))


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
    if alpha is not None:
        opacity = _resize(alpha, (columns, rows))[..., 0]
        hidden = opacity < 0.9 * opacity.max()
        if hidden.any():
            small[hidden] = np.percentile(small[~hidden], 90, axis=0)
    return small
