"""Tell a page from a scene. Each model ruins the other's subject."""

import cv2
import numpy as np

from unshade.light.runtime import run_network

GLANCE = 192  # px; every page pays for this network, so it must take about a millisecond
DOUBT = -2.75  # logit; nearly all pages score lower, and shop fronts are what falls in between


def glance(small: np.ndarray) -> np.ndarray:
    return cv2.resize(small, (GLANCE, GLANCE))


def is_scene(small: np.ndarray) -> bool:
    """Judge the copy of a photo that `shrink` makes."""
    # It is done before a second thread would have woken.
    return bool(run_network("subject", threads=1, features=glance(small))[0] > DOUBT)
