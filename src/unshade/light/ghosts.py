"""Take off the faint outline that a shadow's edge leaves on bare ground.

The network's light is a few percent out where it changes fastest. On plain ground the relit photo
shows by how much.
"""

import cv2
import numpy as np

from unshade.light.features import LEVELS

AROUND, ACROSS = (9, 9), np.ones((5, 5), np.uint8)  # at half size
MARKED = 0.04  # of the closing; a pixel darker than it by more has print on it
ENOUGH = 0.2  # the share of bare ground that shows its level
# In log light.
STEP = 0.1  # across an edge; elsewhere, what varies is the page itself
PLAIN = 0.03  # the ground's spread; well past it lies a picture or a panel's border
LOGS = np.log(LEVELS + 0.5)


def ghosts(grey: np.ndarray, closed: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Return what to add to a page's HxW grey log `light` along the edges of its shadows."""
    unmarked = grey >= cv2.convertScaleAbs(closed, alpha=1 - MARKED)
    bare = cv2.erode(unmarked.view(np.uint8), np.ones((3, 3), np.uint8)).astype(np.float32)
    relit = (cv2.LUT(grey, LOGS) - light) * bare
    # What changes slowly is worked out on every other pixel.
    some_bare, some_relit, some_light = (plane[::2, ::2].copy() for plane in (bare, relit, light))
    share = cv2.blur(some_bare, AROUND) + 1e-6
    level = cv2.blur(some_relit, AROUND) / share
    variance = cv2.blur(np.square(some_relit - level * some_bare), AROUND) / share
    step = cv2.morphologyEx(some_light, cv2.MORPH_GRADIENT, ACROSS)
    trust = (2 - variance / PLAIN**2).clip(0, 1) * (step / STEP - 0.5).clip(0, 1)
    trust *= share > ENOUGH
    level, trust = (cv2.resize(plane, grey.shape[::-1]) for plane in (level, trust))
    return cv2.blur(relit - level * bare, (3, 3)) * trust
