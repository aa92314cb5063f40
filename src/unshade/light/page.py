"""Estimate the light on a flat printed thing."""

from functools import partial

import cv2
import numpy as np

from unshade.light.darks import no_deeper_than_on_paper
from unshade.light.estimate import Estimate, settled
from unshade.light.features import CLOSED_PLANES, PageView
from unshade.light.ghosts import ghosts
from unshade.light.panels import with_even_panels
from unshade.light.runtime import run_network
from unshade.light.tint import without_print_tint

SURE = 2.0  # logit; harming a clean page is several times worse than leaving a doubtful one
LEAN = 0.5  # logit; people count a penumbra as shadow before half the lamp is hidden


def _refined(small: np.ndarray, view: PageView, light: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """Correct the network's half-size light by what the photo shows, and enlarge it."""
    size = small.shape[1::-1]
    edges = cv2.resize(trust, size) * view.detail
    ground, half = cv2.merge(list(view.features[CLOSED_PLANES, ::2, ::2])), cv2.merge(list(light))
    half = without_print_tint(half, ground - half)
    half = no_deeper_than_on_paper(half, ground - half)
    half = with_even_panels(small, half, ground - half)
    log_light = cv2.resize(half, size)
    edges += ghosts(view.grey, view.closed, cv2.cvtColor(log_light, cv2.COLOR_RGB2GRAY) + edges)
    log_light += cv2.merge([edges] * 3)
    return settled(log_light)


def estimate_page(small: np.ndarray, view: PageView) -> Estimate:
    """Estimate the light on the copy of a photo that `shrink` makes."""
    light, (shadow,), (trust,), uneven = run_network("page", features=view.features)
    if uneven < SURE:
        return Estimate("page")
    return Estimate("page", partial(_refined, small, view, light, trust), shadow + LEAN)
