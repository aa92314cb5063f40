"""Take the coloured blotches and fringes out of a lifted shadow.

Compression keeps colour coarsely, to within a few levels. In deep shadow that is a strong tint.
"""

import cv2
import numpy as np

from unshade.light.shrink import halved
from unshade.light.tint import MEAN, TINT

STRAY = 5  # grey levels of the photo; a larger difference in colour is the ground's own
REACH = 15  # px at quarter size
SAME_GROUND = 0.15  # log light


def without_blotches(small: np.ndarray, log_light: np.ndarray) -> np.ndarray:
    """Tint HxWx3 `log_light` so that the relit `small` has the colour of like ground nearby."""
    photo, light = halved(small) + np.float32(2), halved(log_light)
    tint = cv2.transform(cv2.log(photo) - light, TINT)
    usual = cv2.bilateralFilter(halved(tint), REACH, SAME_GROUND, REACH)
    stray = tint - cv2.resize(usual, tint.shape[1::-1])
    hidden = (1 - cv2.exp(cv2.transform(light, MEAN))).clip(0)
    allowed = STRAY * hidden / cv2.transform(photo, MEAN)
    ratio = cv2.transform(stray * stray, MEAN) / (allowed * allowed + 1e-9)
    return log_light + cv2.resize(stray / (1 + ratio * ratio)[..., None], small.shape[1::-1])
