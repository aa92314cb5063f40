"""Keep dark things dark: a desk, a black panel, a night picture.

Nothing on them shows how deep a shadow is, and the network may guess far too deep. The paper does.
"""

import cv2
import numpy as np

from unshade.light.tint import MEAN

SAMPLES = np.s_[2::4, 2::4]
# In log light.
PAPER = 0.15  # ground that is relit to within this of the paper, in every channel, is paper
DIM, DARK = 0.1, 0.4  # under the paper; between these, the limit comes into force
MARGIN = 0.05


def no_deeper_than_on_paper(log_light: np.ndarray, relit: np.ndarray) -> np.ndarray:
    """Limit HxWx3 `log_light` on dark ground, given the log of the relit ground over paper."""
    depth = cv2.transform(log_light, -MEAN)
    paper = cv2.inRange(relit[SAMPLES], (-PAPER,) * 3, (PAPER,) * 3) > 0
    seen = np.sort(np.append(depth[SAMPLES][paper], np.float32(0)))
    excess = depth - (seen[int(0.99 * len(seen))] + MARGIN)
    if excess.max() <= 0:
        return log_light
    dark = cv2.blur(((cv2.transform(relit, -MEAN) - DIM) / (DARK - DIM)).clip(0, 1), (9, 9))
    kept = 1 - dark * excess.clip(0) / np.maximum(depth, 0.01)
    return log_light * cv2.merge([kept] * 3)
