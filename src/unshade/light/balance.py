"""Correct a shadow's depth and tint by the step that is left across its edge after relighting.

A network finds where a shadow is better than it judges how deep and how blue it is, which vary
from camera to camera. The photo itself shows both.
"""

import cv2
import numpy as np

from unshade.light.shrink import halved

SHALLOWER, DEEPER, TINTED = 0.4, 0.15, 0.3  # the largest changes, as shares of the depth
GREENEST = 0.06  # of the depth
GREEN = np.array([[-0.5, 1, -0.5]], np.float32)  # against magenta


def _slopes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Blurred, an edge that is found a pixel or two off still lines up with the true one.
    soft = cv2.GaussianBlur(halved(image), (0, 0), 2)
    return cv2.Sobel(soft, -1, 1, 0, scale=1 / 8), cv2.Sobel(soft, -1, 0, 1, scale=1 / 8)


def balanced(small: np.ndarray, log_light: np.ndarray) -> np.ndarray:
    """Return HxWx3 `log_light`, scaled locally so that the relit `small` has no step along it."""
    depth = cv2.cvtColor(log_light, cv2.COLOR_RGB2GRAY)
    relit = cv2.log(cv2.blur(small, (3, 3)).astype(np.float32) + 2) - log_light
    (edge_x, edge_y), (left_x, left_y) = _slopes(depth), _slopes(relit)
    edge = edge_x * edge_x + edge_y * edge_y
    left = cv2.cvtColor(left_x * left_x + left_y * left_y, cv2.COLOR_RGB2GRAY)
    # A step larger than the light's own is an object's outline.
    weight = np.square(edge / (edge + left + 1e-12))
    along = left_x * (edge_x * weight)[..., None] + left_y * (edge_y * weight)[..., None]
    sums = cv2.resize(
        np.dstack([along, edge * weight]), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA
    )
    # The nearest stretch of edge counts most; deep inside a shadow, farther ones take over.
    near, far = (cv2.GaussianBlur(sums, (0, 0), sigma) for sigma in (3, 9))
    sums = near + 0.3 * far + 0.05 * sums.mean(axis=(0, 1))
    change = sums[..., :3] / (sums[..., 3:] + 2e-6)
    grey = change.mean(axis=2, keepdims=True)
    change = grey.clip(-SHALLOWER, DEEPER) + (change - grey).clip(-TINTED, TINTED)
    return log_light + cv2.resize(change, depth.shape[::-1]) * cv2.merge([depth] * 3)


def daylit(log_light: np.ndarray) -> np.ndarray:
    """Keep a shadow's tint between warm and cool. One that seems green lies on something green."""
    green = cv2.transform(log_light, GREEN)
    limit = GREENEST * np.abs(cv2.cvtColor(log_light, cv2.COLOR_RGB2GRAY))
    return log_light - cv2.transform(green - green.clip(-limit, limit), GREEN.T / 1.5)


def capped(small: np.ndarray, log_light: np.ndarray) -> np.ndarray:
    """Lift no patch past the brightest lit ground: that is a glare, not a shadow removed."""
    cells = small.shape[1] // 8, small.shape[0] // 8
    photo, light = (cv2.resize(x, cells, interpolation=cv2.INTER_AREA) for x in (small, log_light))
    brightness, depth = np.log(photo.max(axis=2) + 2.0, dtype=np.float32), -light.mean(axis=2)
    lit = brightness[depth <= np.percentile(depth, 10) + 0.05]
    relit = (np.log(photo + np.float32(2)) - light).max(axis=2)
    excess = (relit - np.percentile(lit, 98)).clip(0) / np.maximum(depth, 0.1)
    kept = 1 - cv2.GaussianBlur(excess.clip(0, 1), (0, 0), 1.5)
    return log_light * cv2.resize(kept, small.shape[1::-1])[..., None]
