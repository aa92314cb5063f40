"""Even out what is left of a shadow on a plain coloured panel.

The network can only guess the light there. But where part of the panel is lit, that part shows
exactly what the rest should look like.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from unshade.light.features import STROKE_WIDTH, close
from unshade.light.tint import MEAN, TINT

# In log light.
COLOURED = 0.2  # from the paper's tint
SAME_COLOUR = 0.12
SHALLOWEST, PLAIN = 0.15, 0.03
SMALLEST = 0.015  # of the photo
MOST = 0.5  # of the depth nearby; a larger difference is print
NEAR = np.ones((9, 9), np.uint8)


def _size(differences: np.ndarray) -> np.ndarray:
    return cv2.transform(np.abs(differences), 3 * MEAN)


def _panels(relit: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the HxW boolean array of each large patch of one colour."""
    tint = cv2.transform(cv2.resize(relit, None, fx=0.5, fy=0.5), TINT)
    steps = cv2.morphologyEx(tint, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    even = (_size(tint) > COLOURED) & (_size(steps) < SAME_COLOUR)
    count, patches = cv2.connectedComponents(even.view(np.uint8), connectivity=4)
    for patch in np.flatnonzero(np.bincount(patches[even], minlength=count) > SMALLEST * even.size):
        yield cv2.resize((patches == patch).view(np.uint8), relit.shape[1::-1]).view(bool)


def with_even_panels(small: np.ndarray, log_light: np.ndarray, relit: np.ndarray) -> np.ndarray:
    """Correct the half-size `log_light`, given the log of the relit ground over paper."""
    if not (panels := list(_panels(relit))):
        return log_light
    # Halved first, since noise makes a closing brighter in deep shadow.
    ground = close(cv2.resize(small, log_light.shape[1::-1]), STROKE_WIDTH)
    for panel in panels:
        depth = -cv2.extractChannel(log_light, 1)
        least, most = np.percentile(depth[panel], [3, 97]).tolist()
        if most - least < SHALLOWEST:
            continue
        photo = cv2.log(ground + np.float32(0.5)) - log_light
        lit = photo[panel & (depth < least + PLAIN)]
        colour = np.median(lit, axis=0)
        brightness = np.exp(colour)[None] / np.exp(colour).sum()  # dim channels are mostly noise
        if np.percentile(np.abs((lit - colour) @ brightness[0]), 60) > PLAIN:
            continue
        excess = cv2.transform(photo - colour, brightness)
        tint = cv2.transform(relit - np.median(relit[panel], axis=0), TINT)
        inside = cv2.dilate(panel.view(np.uint8), NEAR).view(bool) & (_size(tint) < 3 * SAME_COLOUR)
        limit = MOST * cv2.dilate((depth - least).clip(0), NEAR)
        # The outermost pixels are partly paper.
        bare = cv2.erode(inside.astype(np.float32), NEAR[:3, :3]) * (np.abs(excess) < limit)
        mean = cv2.blur(excess * bare, (3, 3)) / (cv2.blur(bare, (3, 3)) + 1e-3)
        log_light = log_light + (mean * inside)[..., None]
    return log_light
