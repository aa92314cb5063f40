"""Show what was detected on the photo itself."""

import cv2
import numpy as np

from unshade.light.shrink import eight_bit_rgb

# Half the photo and half red, so that the tint shows on black and on white.
TINT = np.hstack([np.eye(3) / 2, [[127], [10], [20]]])
OUTLINE = (0, 230, 120)


def overlaid(pixels: np.ndarray, mask: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Return an HxWx3 uint8 RGB copy of a photo, with `mask` tinted and `boxes` outlined."""
    photo = eight_bit_rgb(pixels)
    shown = cv2.copyTo(photo, (~mask).view(np.uint8), cv2.transform(photo, TINT))
    for box in boxes.tolist():
        cv2.rectangle(shown, box[:2], box[2:], OUTLINE, max(1, max(mask.shape) // 400))
    return shown
