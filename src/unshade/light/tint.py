"""Keep print's colours out of the light.

Lamps differ in colour, so a shadow's tint follows its depth, and that rule changes only slowly
across a page. Bare paper shows the tint itself. On print, where the network takes some of the
ink's colour for the light's, the rule is the better guide.
"""

import cv2
import numpy as np

CELL = 8  # px of the light that one sample stands for
REACHES = 4.5, 1.5  # samples; the wide fit shows what is print, and the narrow one leaves it out
STRAY = 0.015  # log light; a sample this far from the wide fit counts half
BARE = 0.06  # log light; ground that is relit to within this of the paper's tint is uncoloured
ODD = 16  # times the paper's usual distance from the rule; farther is a pale panel
MEAN = np.full((1, 3), 1 / 3, np.float32)
TINT = np.eye(3, dtype=np.float32) - MEAN


def _lines(
    depth: np.ndarray, tint: np.ndarray, weight: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """Fit tint = offset + slope x depth round each place."""

    terms = np.dstack([np.ones_like(depth), depth, depth * depth, tint, tint * depth]) * weight
    near = cv2.GaussianBlur(terms, (0, 0), reach).reshape(terms.shape)
    near += np.float32(0.02) * terms.mean(axis=(0, 1))
    mean_depth, square, mean_tint, product = np.split(near[..., 1:] / near[..., :1], [1, 2, 5], 2)
    slope = (product - mean_tint * mean_depth) / (square - mean_depth * mean_depth + 0.002)
    return mean_tint - slope * mean_depth, slope


def _near(difference: np.ndarray, tolerance: float) -> np.ndarray:
    """Return 1 where HxWx3 `difference` is small, and a half where it is `tolerance`."""
    ratio = cv2.transform(difference * difference, MEAN / tolerance**2)
    return 1 / (1 + ratio * ratio)


def without_print_tint(log_light: np.ndarray, relit: np.ndarray) -> np.ndarray:
    """Return HxWx3 `log_light` at the same depth, given the log of the relit ground over paper."""
    grey = cv2.transform(log_light, MEAN)
    bare = _near(cv2.transform(relit, TINT), BARE)
    samples = np.s_[CELL // 2 :: CELL, CELL // 2 :: CELL]
    depth, paper = grey[samples][..., None], bare[samples][..., None] + 1e-4
    tint, weight = log_light[samples] - depth, paper
    for reach in REACHES:
        offset, slope = _lines(depth, tint, weight, reach)
        stray = tint - offset - slope * depth
        weight = paper * (_near(stray, STRAY)[..., None] + 1e-3)
    shaded = (paper * np.abs(depth)).ravel() + 1e-9
    distances = np.sqrt(np.square(stray) @ MEAN[0]).ravel()
    # A weighted median: `np.quantile` takes a quarter of a millisecond more on every page.
    order = distances.argsort()
    below = shaded[order].cumsum()
    usual = distances[order[below.searchsorted(below[-1] / 2)]]
    size = grey.shape[::-1]
    ruled = cv2.resize(offset, size) + cv2.resize(1 + slope, size) * cv2.merge([grey] * 3)
    kept = bare * _near(log_light - ruled, ODD * float(usual) + 1e-4)
    return cv2.blendLinear(log_light, ruled, kept, 1 - kept)
