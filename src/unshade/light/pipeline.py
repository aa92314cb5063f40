"""Give a photo its look, once its light is known."""

import cv2
import numpy as np

from unshade.light import scan
from unshade.light.estimate import Estimate
from unshade.light.grain import calm
from unshade.light.ink import Toe, measure_toe
from unshade.light.relight import blank_like, relight
from unshade.light.strokes import firm_up
from unshade.light.threads import meanwhile


def evenly_lit(
    pixels: np.ndarray, small: np.ndarray, found: Estimate, look: str, strength: float
) -> np.ndarray:
    """Return HxW or HxWx3 `pixels` evenly lit, or the same array if there is nothing to do."""
    # A scene has no paper to whiten, no one ink to measure, and texture that would pass for noise.
    page = found.subject == "page"
    whiten = page and look == "scan"
    if not whiten and not found.find_light:
        return pixels
    if not page:
        log_light = found.log_light
        return relight(pixels, cv2.exp(log_light), strength) if log_light.any() else pixels

    def light_and_toe() -> tuple[np.ndarray, Toe]:
        light = cv2.exp(found.log_light)
        return light, measure_toe(pixels, small, light)

    measured = meanwhile(light_and_toe)
    # On this thread, whose core is the one that gets the last photo's memory back.
    blank = blank_like(pixels)
    light, toe = measured()
    if not whiten and (light == 1).all():
        return pixels
    paper = scan.paper_colour(relight(small, light)) if whiten else None
    if paper is not None:
        light, toe = light * paper, Toe(toe.level, toe.paper / float(paper[::8, ::8, 1].mean()))
    result = relight(pixels, light, strength, toe, blank)
    calm(result, light, strength)
    if paper is not None:
        firm_up(result, strength)
    if whiten:
        cv2.LUT(result, scan.tone_curve(pixels.dtype, strength), dst=result)
    return result
