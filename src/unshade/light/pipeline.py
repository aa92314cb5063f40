"""Shrink, estimate, relight."""

import cv2
import numpy as np

from unshade.light import scan
from unshade.light.page import estimate_page
from unshade.light.relight import relight
from unshade.light.shrink import shrink
from unshade.options import Options


def remove_shadow(pixels: np.ndarray, alpha: np.ndarray | None, options: Options) -> np.ndarray:
    """Return HxW or HxWx3 `pixels` evenly lit, or the same array if there is nothing to do."""
    if options.strength == 0:
        return pixels
    small = shrink(pixels, alpha)
    log_light = estimate_page(small).log_light
    light, curve = cv2.exp(log_light), None
    if options.look == "scan":
        light = light * scan.paper_colour(relight(small, light))
        curve = scan.tone_curve(pixels.dtype, options.strength)
    elif not log_light.any():
        return pixels
    return relight(pixels, cv2.pow(light, options.strength), curve)
