"""Estimate the light on anything that is not a page, with the DSC network."""

import cv2
import numpy as np

from unshade.light.balance import balanced, capped, daylit
from unshade.light.estimate import LIT_MARGIN, Estimate, settled
from unshade.light.runtime import run_network

LEAN = 0.8  # logit; on new photos the network misses more shadow than it invents
DOUBTFUL, SURE = 2.7, 3.5  # logits; most dark paint scores less, and most cast shadows more


def _without_doubtful(log_light: np.ndarray, shadow: np.ndarray) -> np.ndarray:
    """Judge each patch of shade as a whole. Lifted pixel by pixel, a dark thing gets blotches."""
    depth = -cv2.cvtColor(log_light, cv2.COLOR_RGB2GRAY)
    shaded = depth > 2 * LIT_MARGIN
    count, patches = cv2.connectedComponents(shaded.view(np.uint8))
    votes, total = (np.bincount(patches[shaded], x[shaded], count) for x in (shadow * depth, depth))
    kept = np.interp(votes / (total + 1e-9), (DOUBTFUL, SURE), (0, 1)).astype(np.float32)
    return log_light * cv2.dilate(kept[patches.astype(int)], np.ones((5, 5), np.uint8))[..., None]


def estimate_scene(small: np.ndarray, network: str = "scene") -> Estimate:
    """Estimate the light on the copy of a photo that `shrink` makes."""
    light, (shadow,) = run_network(network, features=small)
    log_light = _without_doubtful(cv2.merge(list(light)), shadow)
    log_light = capped(small, daylit(balanced(small, log_light)))
    return Estimate("scene", settled(log_light), shadow + LEAN)
