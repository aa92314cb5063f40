"""Estimate the light on a flat printed thing."""

from dataclasses import dataclass

import cv2
import numpy as np

from unshade.light.features import closing_detail, page_features
from unshade.light.runtime import run_network

SURE = 1.0  # logit; harming a clean page is several times worse than leaving a doubtful one
LIT_MARGIN = 0.01  # log light; paper this near the best lit is left exactly alone
DEEPEST = -3.0  # log light; lifting more than 20 times shows only noise
BRIGHTEST = 0.1  # log light; evening out a tint means dimming a channel, but never by much


@dataclass(frozen=True)
class Estimate:
    """Small maps that span the whole photo.

    Attributes:
        log_light: HxWx3 float32; 0 where the page is best lit, negative in shade.
        shadow: float32, 2D; positive inside cast shadows.
    """

    log_light: np.ndarray
    shadow: np.ndarray

    @classmethod
    def even(cls) -> "Estimate":
        return cls(np.zeros((1, 1, 3), np.float32), np.full((1, 1), -1, np.float32))


def estimate_page(small: np.ndarray) -> Estimate:
    """Estimate the light on the copy of a photo that `shrink` makes."""
    features = page_features(small)
    light, (shadow,), (trust,), uneven = run_network("page", features)
    if uneven < SURE:
        return Estimate.even()
    size = small.shape[1::-1]
    edges = cv2.resize(trust, size) * closing_detail(small)
    log_light = cv2.merge([cv2.resize(channel, size) + edges for channel in light])
    log_light -= np.clip(log_light, -LIT_MARGIN, LIT_MARGIN)
    return Estimate(np.clip(log_light, DEEPEST, BRIGHTEST), shadow)
