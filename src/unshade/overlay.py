"""Show what was detected on the photo itself."""

import cv2
import numpy as np

from unshade.light.shrink import eight_bit_rgb

# Half the photo and half red, so that the tint shows on black and on white.
TINT = np.hstack([np.eye(3) / 2, [[127], [10], [20]]])


def overlaid(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Return an HxWx3 uint8 RGB copy of a photo, tinted where the HxW boolean `mask` is set."""
    photo = eight_bit_rgb(pixels)
    return cv2.copyTo(photo, (~mask).view(np.uint8), cv2.transform(photo, TINT))
