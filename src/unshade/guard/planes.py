"""What the detector sees. Training and inference both call this."""

import cv2
import numpy as np

from unshade.light.estimate import Estimate, enlarged

NO_PHOTO = 114  # the grey that the network centres its input on


def planes(photo: np.ndarray | None, mask: np.ndarray) -> np.ndarray:
    """Join an HxWx3 uint8 RGB photo, if there is one, and an HxW uint8 mask into HxWx4."""
    if photo is None:
        photo = np.full((*mask.shape, 3), NO_PHOTO, np.uint8)
    return cv2.merge([*cv2.split(photo), mask])


def with_mask(small: np.ndarray, found: Estimate) -> np.ndarray:
    """Return the planes of the copy of a photo that `shrink` makes, and of its estimate."""
    return planes(small, enlarged(found.shadow, small.shape) * np.uint8(255))
