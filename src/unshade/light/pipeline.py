"""Give a photo its look, once its light is known."""

import cv2
import numpy as np

from unshade.light import scan
from unshade.light.estimate import Estimate
from unshade.light.ink import NO_TOE, measure_toe
from unshade.light.relight import relight


def evenly_lit(
    pixels: np.ndarray, small: np.ndarray, found: Estimate, look: str, strength: float
) -> np.ndarray:
    """Return HxW or HxWx3 `pixels` evenly lit, or the same array if there is nothing to do."""
    # A scene has no paper to whiten, and no one ink to measure.
    page = found.subject == "page"
    whiten = page and look == "scan"
    if not whiten and not found.log_light.any():
        return pixels
    light = cv2.exp(found.log_light)
    toe = measure_toe(pixels, small, light) if page else NO_TOE
    if not whiten:
        return relight(pixels, light, strength, toe=toe)
    paper = scan.paper_colour(relight(small, light))
    toe = toe._replace(paper=toe.paper / float(paper[::8, ::8, 1].mean()))
    return relight(pixels, light * paper, strength, scan.tone_curve(pixels.dtype, strength), toe)
