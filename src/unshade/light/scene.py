"""Estimate the light on anything that is not a page, with the DSC network."""

from functools import partial

import cv2
import numpy as np

from unshade.light.balance import balanced, capped, daylit
from unshade.light.blotches import without_blotches
from unshade.light.estimate import LIT_MARGIN, Estimate, settled
from unshade.light.runtime import run_network

LEAN = 0.8  # logit; on new photos the network misses more shadow than it invents
DOUBTFUL, SURE = 1.5, 2.3  # logits; most dark things score less, and most cast shadows more


def _without_doubtful(log_light: np.ndarray, cast: np.ndarray) -> np.ndarray:
    """Judge each patch of shade as a whole. Lifted pixel by pixel, a dark thing gets blotches."""
    depth = -cv2.cvtColor(log_light, cv2.COLOR_RGB2GRAY)
    shaded = depth > 2 * LIT_MARGIN
    count, patches = cv2.connectedComponents(shaded.view(np.uint8))
    weighted = cv2.resize(cast, depth.shape[::-1]) * depth
    votes, total = (np.bincount(patches[shaded], x[shaded], count) for x in (weighted, depth))
    kept = np.interp(votes / (total + 1e-9), (DOUBTFUL, SURE), (0, 1)).astype(np.float32)
    return log_light * cv2.dilate(kept[patches.astype(int)], np.ones((5, 5), np.uint8))[..., None]


def _refined(small: np.ndarray, log_light: np.ndarray) -> np.ndarray:
    corrected = capped(small, daylit(balanced(small, log_light)))
    return settled(without_blotches(small, corrected))


def estimate_scene(small: np.ndarray, network: str = "scene") -> Estimate:
    """Estimate the light on the copy of a photo that `shrink` makes."""
    light, (shadow,), (cast,) = run_network(network, features=small)
    log_light = _without_doubtful(cv2.merge(list(light)), cast)
    if not log_light.any():
        return Estimate("scene", None, shadow + LEAN)
    return Estimate("scene", partial(_refined, small, log_light), shadow + LEAN)
