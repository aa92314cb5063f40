"""Give a photo its look, once its light is known."""

import cv2
import numpy as np

from unshade.light import scan
from unshade.light.estimate import Estimate
from unshade.light.relight import relight


def evenly_lit(
    pixels: np.ndarray, small: np.ndarray, found: Estimate, look: str, strength: float
) -> np.ndarray:
    """Return HxW or HxWx3 `pixels` evenly lit, or the same array if there is nothing to do."""
    light, curve = cv2.exp(found.log_light), None
    # A scene has no paper to whiten.
    if look == "scan" and found.subject == "page":
        light = light * scan.paper_colour(relight(small, light))
        curve = scan.tone_curve(pixels.dtype, strength)
    elif not found.log_light.any():
        return pixels
    return relight(pixels, light, strength, curve)
