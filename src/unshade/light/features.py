"""What the page network sees. Training and inference both call this, so they cannot drift apart."""

from typing import NamedTuple

import cv2
import numpy as np

from unshade.light.shrink import halved

PLANES = 8
CLOSED_PLANES, GRAIN_PLANE, GREEN_PLANE = slice(0, 3), slice(4, 5), slice(6, 7)
STROKE_WIDTH = 5  # px; a closing this wide wipes body text off the network's copy of a page
HEADLINE_WIDTH = 15

LEVELS = np.arange(256, dtype=np.float32)
LOG_LEVELS = np.log(LEVELS + 2)  # the offset keeps noise near black from looking like deep shadow


def close(pixels: np.ndarray, width: int) -> np.ndarray:
    """Fill in dark marks thinner than `width`, leaving the paper and the light on it."""
    return cv2.morphologyEx(pixels, cv2.MORPH_CLOSE, np.ones((width, width), np.uint8))


def lit_colour(closed: np.ndarray) -> np.ndarray:
    """Return the mean colour of the brightest 4% of an HxWx3 image."""
    colours = closed[2::4, 2::4].reshape(-1, 3).astype(np.float32)
    brightness = colours @ np.ones(3, np.float32)
    count = max(1, len(colours) // 25)
    return colours[np.argpartition(brightness, -count)[-count:]].mean(axis=0)


def _features(small: np.ndarray, grey: np.ndarray) -> np.ndarray:
    """Turn an HxWx3 uint8 RGB photo into the network's 8xHxW float32 input.

    Planes 0 to 2 are the log of the closed photo over its lit colour: on bare paper, the log
    light itself. Plane 3 is the same with headlines closed too. Plane 4 is what the closing
    removed, on a log scale that also shows sensor noise. Planes 5 to 7 are the photo.
    """
    closed = close(small, STROKE_WIDTH)
    closed_grey = cv2.cvtColor(closed, cv2.COLOR_RGB2GRAY)
    lit = np.log(lit_colour(closed) + 2)
    planes = [
        *cv2.split(closed),
        close(closed_grey, HEADLINE_WIDTH),
        cv2.subtract(closed_grey, grey),
        *cv2.split(small),
    ]
    curves = [
        *(LOG_LEVELS - level for level in (*lit, lit.mean())),
        np.log1p(LEVELS) / 4,
        *[LEVELS / 128 - 1] * 3,
    ]
    features = np.empty((PLANES, *grey.shape), np.float32)
    for plane, curve, feature in zip(planes, curves, features, strict=True):
        cv2.LUT(plane, curve, dst=feature)
    return features


def fine_detail(plane: np.ndarray) -> np.ndarray:
    """Return what a float plane loses by being halved, like the network's output, and enlarged."""
    return plane - cv2.resize(halved(plane), plane.shape[::-1])


class PageView(NamedTuple):
    """All that is taken from the small copy of a page before the network runs.

    Attributes:
        features: The network's input.
        grey: The photo, HxW uint8.
        closed: The same without its body text.
        detail: The fine detail in the log of `closed`. Along a hard edge, it is light.
    """

    features: np.ndarray
    grey: np.ndarray
    closed: np.ndarray
    detail: np.ndarray


def page_view(small: np.ndarray) -> PageView:
    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
    closed = close(grey, STROKE_WIDTH)
    return PageView(_features(small, grey), grey, closed, fine_detail(cv2.LUT(closed, LOG_LEVELS)))
