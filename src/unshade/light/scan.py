"""The scan look: white paper and dark ink, with colours kept."""

import cv2
import numpy as np

from unshade.light.features import STROKE_WIDTH, close, lit_colour

# Brightness as a share of the paper's, before and after. The top is steep, so that the paper's
# grain turns white while pencil, a tenth darker than the paper, keeps its contrast.
TONES = np.array([[0, 0], [0.2, 0.08], [0.55, 0.45], [0.9, 0.88], [0.965, 1], [1, 1]])
PAPER_RANGE = 0.06  # log; what is this near the paper's colour is paper
STRONGEST_CAST = 1.9  # between channels; more is the colour of the page, not of the lamp


def whitening(even: np.ndarray) -> np.ndarray:
    """Return the gains, HxWx3 float32, that turn the paper of a small, evenly lit photo white."""
    log_closed = np.log(close(even, STROKE_WIDTH) + np.float32(1))
    lit = np.log(lit_colour(even) + 1)
    brightest_marks = np.percentile(even.max(axis=2), 99.9)
    typical = np.median(log_closed[::4, ::4].max(axis=2))
    if np.ptp(lit) > np.log(STRONGEST_CAST) or (
        brightest_marks > 2 * np.exp(typical) > 0 and lit.max() < np.log(brightest_marks / 1.3)
    ):
        # Light print on a dark or strongly coloured ground: there is no paper to whiten.
        return np.ones(even.shape, np.float32)
    paper = (np.abs(log_closed - lit).max(axis=2) < 2 * PAPER_RANGE) & (
        (log_closed - np.log(even + np.float32(1))).max(axis=2) < PAPER_RANGE
    )
    # Average the bare paper near each place; far from any, fall back on the lit colour.
    weight = cv2.blur(paper.astype(np.float32), (31, 31))[..., None]
    total = cv2.blur(even * paper[..., None].astype(np.float32), (31, 31))
    local = (total + 0.01 * np.exp(lit)) / (weight + 0.01)
    return np.asarray(255 / np.maximum(local, 48), np.float32)


def tone_curve(dtype: np.dtype, strength: float) -> np.ndarray:
    """Return the look's table for every value of `dtype`."""
    white = np.iinfo(dtype).max
    before = np.linspace(0, 1, white + 1)
    after = before + strength * (np.interp(before, *TONES.T) - before)
    return np.asarray(np.rint(after * white), dtype)
