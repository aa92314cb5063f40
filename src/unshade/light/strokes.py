"""For the scan look: give thin print back the darkness that a camera's blur spread out."""

from functools import reduce

import cv2
import numpy as np

from unshade.light.features import LEVELS, close
from unshade.light.shrink import eight_bit

# In px of the photo, since it is the lens and the sensor that blur.
SPECK, STROKE = 0.75, 3  # sigmas; finer detail is noise, and coarser has lost nothing
BROAD = 9
BOOST = 2
# The effect fades from the first value of each pair to the second.
COARSE, FINE = 2e6, 4e6  # pixels; in a larger photo, strokes are wide enough to be fully dark
ROOMY, CROWDED = 0.08, 0.12  # the paper in narrow gaps, as a share of the ink
PAPER, PANEL = 235, 204  # grey levels
NEUTRAL, COLOURED = 35, 65  # levels between channels; darkened, red ink would turn brown
GRAIN = 40  # grey levels
NEAR = np.ones((3, 3), np.uint8)


def _fading(value: np.ndarray | float, full: float, none: float) -> np.ndarray:
    return np.clip((value - none) / (full - none), 0, 1, dtype=np.float32)


def _crowding(grey: np.ndarray, ground: np.ndarray) -> float:
    """Measure how much smoothing would clog the print, as it does small or dense letters."""
    narrow, ink = (
        cv2.sumElems(np.maximum(eight_bit(marks), GRAIN) - GRAIN)[0]
        for marks in (cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, NEAR), ground - grey)
    )
    return narrow / (ink + 1)


def _colourless(pixels: np.ndarray) -> np.ndarray:
    channels = cv2.split(eight_bit(pixels))
    chroma = cv2.blur(reduce(np.maximum, channels) - reduce(np.minimum, channels), NEAR.shape)
    return cv2.LUT(cv2.dilate(chroma, NEAR), _fading(LEVELS, NEUTRAL, COLOURED))


def firm_up(whitened: np.ndarray, strength: float) -> None:
    """Smooth and deepen, in place, the thin grey marks on an HxW or HxWx3 page's white paper."""
    if not (amount := strength * _fading(len(whitened) * whitened.shape[1], COARSE, FINE)):
        return
    grey = cv2.cvtColor(whitened, cv2.COLOR_RGB2GRAY) if whitened.ndim == 3 else whitened
    ground = close(grey, BROAD)
    if not (amount := amount * _fading(_crowding(grey, ground), ROOMY, CROWDED)):
        return
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), SPECK)
    firm = cv2.addWeighted(smooth, 1 + BOOST, cv2.GaussianBlur(smooth, (0, 0), STROKE), -BOOST, 0)
    # Nothing gets lighter than its ground, or letters on a pale panel would have halos.
    change = np.minimum(firm, ground) - grey
    change *= cv2.LUT(eight_bit(ground), amount * _fading(LEVELS, PAPER, PANEL))
    if whitened.ndim == 3:
        change = cv2.cvtColor(change * _colourless(whitened), cv2.COLOR_GRAY2RGB)
    depth = cv2.CV_8U if whitened.dtype == np.uint8 else cv2.CV_16U
    cv2.add(whitened, change, dst=whitened, dtype=depth)
