"""Estimate the light on anything that is not a page, with the DSC network."""

import cv2
import numpy as np

from unshade.light.balance import balanced, capped, daylit
from unshade.light.estimate import Estimate, settled
from unshade.light.runtime import run_network

LEAN = 1.0  # logit; on new photos the network misses more shadow than it invents


def estimate_scene(small: np.ndarray, network: str = "scene") -> Estimate:
    """Estimate the light on the copy of a photo that `shrink` makes."""
    light, (shadow,) = run_network(network, features=small)
    log_light = capped(small, daylit(balanced(small, cv2.merge(list(light)))))
    return Estimate("scene", settled(log_light), shadow + LEAN)
