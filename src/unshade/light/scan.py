"""The scan look: white paper and dark ink, with colours kept."""

import cv2
import numpy as np

from unshade.light.features import STROKE_WIDTH, close, lit_colour

# Brightness as a share of the paper's, before and after. The top is steep, so that the paper's
# grain turns white while pencil, a tenth darker than the paper, keeps its contrast.
TONES = np.array([[0, 0], [0.2, 0.05], [0.55, 0.55], [0.9, 0.88], [0.965, 1], [1, 1]])
PAPER_LIKE = 0.94  # of the lit colour, in every channel
BARE = 0.94  # of the closing; anything darker has a mark on it
STRONGEST_CAST = 2.2  # between channels; more is the colour of the page, not of the lamp
DARKEST_PAPER = 48


def _is_reversed(even: np.ndarray) -> bool:
    """Say whether the print is lighter than its ground: then most detail is bright, not dark."""
    grey = cv2.cvtColor(even, cv2.COLOR_RGB2GRAY)
    detail = cv2.subtract(grey, cv2.medianBlur(grey, 5), dtype=cv2.CV_32F)
    return bool(np.median(grey[::4, ::4]) < 140 and (detail * detail * detail).mean() > 1)


def paper_colour(even: np.ndarray) -> np.ndarray | None:
    """Return the paper's colour, 0 to 1, at each place in a small, evenly lit RGB photo.

    Dividing by it whitens the paper. A dark or strongly coloured page has none.
    """
    closed = close(even, STROKE_WIDTH)
    lit = np.maximum(lit_colour(closed), 1)
    if lit.max() < DARKEST_PAPER or lit.max() > STRONGEST_CAST * lit.min() or _is_reversed(even):
        return None
    paper = cv2.bitwise_and(
        cv2.inRange(closed, lit * PAPER_LIKE, lit / PAPER_LIKE),
        cv2.inRange(even, cv2.convertScaleAbs(closed, alpha=BARE), closed),
    )
    # Average the bare paper near each place; far from any, fall back on all of it.
    usual = np.array(cv2.mean(even, paper)[:3]) if paper.any() else lit
    total, weight = (
        cv2.boxFilter(plane, cv2.CV_32F, (25, 25))
        for plane in (cv2.bitwise_and(even, even, mask=paper), cv2.merge([paper] * 3))
    )
    return cv2.add(total, (*(0.01 * usual).tolist(), 0)) / (weight + 2.55)


def tone_curve(dtype: np.dtype, strength: float) -> np.ndarray:
    """Return the look's table for every value of `dtype`."""
    white = np.iinfo(dtype).max
    before = np.linspace(0, 1, white + 1)
    after = before + strength * (np.interp(before, *TONES.T) - before)
    return np.asarray(np.rint(after * white), dtype)
