"""Keep print's colours out of the light.

Lamps differ in colour, so a shadow's tint follows its depth, and that rule changes only slowly
across a page. A patch of tint that breaks the rule is a highlighter or a pale panel.
"""

import cv2
import numpy as np

CELL = 4  # px of the light that one sample stands for
REACHES = 9, 3  # in samples; the wide fit shows what is print, and the narrow one leaves that out
STRAY = 0.012  # log light; a sample this far from the wide fit counts half


def _lines(
    depth: np.ndarray, tint: np.ndarray, weight: np.ndarray, reach: float
) -> tuple[np.ndarray, np.ndarray]:
    """Fit tint = offset + slope x depth round each place."""

    def around(values: np.ndarray) -> np.ndarray:
        weighted = values * weight
        near = cv2.GaussianBlur(weighted, (0, 0), reach).reshape(weighted.shape)
        return near + np.float32(0.02) * weighted.mean(axis=(0, 1))

    total = around(np.ones_like(depth))
    mean_depth, mean_tint = around(depth) / total, around(tint) / total
    spread = around(depth * depth) / total - mean_depth * mean_depth
    slope = (around(tint * depth) / total - mean_tint * mean_depth) / (spread + 0.002)
    return mean_tint - slope * mean_depth, slope


def with_smooth_tint(log_light: np.ndarray) -> np.ndarray:
    """Return HxWx3 `log_light` with the same depth, and the tint that the rule gives it."""
    grey = cv2.transform(log_light, np.full((1, 3), 1 / 3))
    samples = np.s_[CELL // 2 :: CELL, CELL // 2 :: CELL]
    depth = grey[samples][..., None]
    tint, weight = log_light[samples] - depth, np.ones_like(depth)
    for reach in REACHES:
        offset, slope = _lines(depth, tint, weight, reach)
        stray = (tint - offset - slope * depth) / STRAY
        weight = 1 / (1 + np.square(stray) @ np.full((3, 1), 2 / 3, np.float32))
    size = grey.shape[::-1]
    return cv2.resize(offset, size) + cv2.resize(1 + slope, size) * cv2.merge([grey] * 3)
