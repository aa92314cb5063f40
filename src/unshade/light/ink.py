"""Measure how much darker than its paper a camera made the ink in shadow.

A camera's tone curve takes a little off every value, which matters more where there is less light.
Division alone would bring such ink back blacker and bolder than the lit ink beside it.
"""

from typing import NamedTuple

import cv2
import numpy as np

from unshade.light.features import STROKE_WIDTH, close
from unshade.light.shrink import eight_bit_rgb

CELL = 8  # px of the small copy
NEIGHBOURS = 3  # cells; only ink this near is compared, since it is likely to be the same ink
STRAY = 0.05  # log contrast; a cell this far from the fit counts half
DOUBT = 2.5  # standard errors; a bold heading in the shade must not pass for the camera's doing
MOST = 60  # grey levels


class Toe(NamedTuple):
    """Both in grey levels out of 255: what a camera took off every value, and the relit paper."""

    level: int
    paper: float

    def gain(self, light: np.ndarray, strength: float) -> np.ndarray:
        """Return the gain that takes this light off the paper, once `level` is put back."""
        share = self.paper / (self.paper + self.level)
        dimmed = light if strength == 1 else cv2.pow(light, strength)
        return 1 / cv2.addWeighted(dimmed, share, dimmed, 0, 1 - share)


NO_TOE = Toe(0, 255)


def _darkest(plane: np.ndarray, rows: int, columns: int) -> np.ndarray:
    blocks = cv2.erode(plane, np.ones((rows, columns), np.uint8), anchor=(0, 0))
    return blocks[::rows, ::columns]


def _local_slope(x: np.ndarray, y: np.ndarray, usable: np.ndarray) -> tuple[float, float]:
    """Return the robust slope of `y` on `x` among neighbours, and its standard error."""
    weight = usable.astype(np.float32)
    for _ in range(3):
        total, near_x, near_y = (
            cv2.GaussianBlur(plane, (0, 0), NEIGHBOURS)
            for plane in (weight, weight * x, weight * y)
        )
        dx, dy = x - near_x / (total + 1e-6), y - near_y / (total + 1e-6)
        spread = (weight * dx * dx).sum() + 1e-12
        slope = (weight * dx * dy).sum() / spread
        left = np.square(dy - slope * dx)
        variance = ((weight * left).sum() + STRAY**2) / (weight.sum() + 1)
        weight = usable / (1 + left / STRAY**2)
    return float(slope), float(np.sqrt(variance / spread))


def measure_toe(pixels: np.ndarray, small: np.ndarray, light: np.ndarray) -> Toe:
    """Compare a page's ink on the two sides of its shadows' edges. In doubt there is no toe."""
    centres = np.s_[CELL // 2 :: CELL, CELL // 2 :: CELL]
    lit, green = light[centres][..., 1], cv2.extractChannel(small, 1)
    if not lit.size or lit.min() > 0.8 * lit.max():
        return NO_TOE
    # The small copy blurs a stroke into its paper, so the ink is sampled from the photo.
    size = 2 * small.shape[1], small.shape[0]
    points = eight_bit_rgb(cv2.resize(pixels, size, interpolation=cv2.INTER_NEAREST))
    paper = close(green, STROKE_WIDTH)[centres] + np.float32(0.5)
    contrast = 1 - _darkest(cv2.extractChannel(points, 1), CELL, 2 * CELL) / paper
    # The 80th percentile, without the overhead of `np.percentile`.
    white = float(np.sort(paper / lit, None)[int(0.8 * lit.size)])
    usable = (
        (contrast > 0.3)
        & (_darkest(green, CELL, CELL) < 0.95 * paper)  # what is transparent is blank here
        & (np.abs(paper / lit / white - 1) < 0.08)
        & (_darkest(cv2.extractChannel(light, 1), CELL, CELL) > 0.85 * lit)
    )
    level, error = _local_slope((1 / lit - 1) / white, np.log(contrast.clip(0.01)), usable)
    doubt = DOUBT * error
    return Toe(round(min(MOST, level - doubt * doubt / level)), white) if level > doubt else NO_TOE
