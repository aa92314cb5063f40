"""From a small copy to its light: choose the subject, run its model, guard the lettering."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from unshade.guard.detector import Detector
from unshade.guard.erasing import covered, without_strokes
from unshade.guard.finding import find
from unshade.guard.layers import LastLayers
from unshade.guard.planes import planes, with_mask
from unshade.guard.shipped import DETECTOR, shipped_layers
from unshade.guard.taught import TaughtGuard
from unshade.light.estimate import Estimate, enlarged
from unshade.light.features import page_view
from unshade.light.page import estimate_page
from unshade.light.scene import estimate_scene
from unshade.light.shrink import shrink
from unshade.light.subject import is_scene
from unshade.light.threads import meanwhile
from unshade.options import Options

FAINT = -0.1  # log light


def guard_layers(options: Options) -> LastLayers:
    return options.guard.layers if isinstance(options.guard, TaughtGuard) else shipped_layers()


def _unguarded(small: np.ndarray, subject: str) -> Estimate:
    if subject == "scene":
        return estimate_scene(small)
    view = meanwhile(lambda: page_view(small))
    if subject == "auto" and is_scene(small):
        return estimate_scene(small)
    return estimate_page(small, view())


def estimate(small: np.ndarray, options: Options) -> Estimate:
    """Estimate the light on the copy of a photo that `shrink` makes."""
    found = _unguarded(small, options.subject)
    # The page model does not take print for shadow, so only a taught guard has work there.
    if isinstance(options.guard, TaughtGuard) or (found.subject == "scene" and options.guard):
        return guarded(found, small, guard_layers(options))
    return found


def guarded(
    found: Estimate, small: np.ndarray, layers: LastLayers, detector: Detector = DETECTOR
) -> Estimate:
    """Take lettering, and whatever else `layers` were taught, out of an estimate."""
    seen = with_mask(small, found)
    mask, (boxes, false) = seen[..., 3] > 0, find(seen, layers, detector)
    if found.shadow.size == 1 or not len(boxes):  # an evenly lit page, or nothing found
        return replace(found, text_boxes=boxes)
    log_light = found.log_light
    # Round lettering the mask is often fooled where the light is not, so there both must agree.
    faint = log_light[..., 1] > FAINT
    erased = (false > 0) | (covered(boxes * (mask.shape[::-1] * 2), mask.shape) & mask & faint)
    shadow = cv2.resize(found.shadow, mask.shape[::-1])
    shadow[erased] = -np.abs(shadow[erased]) - 0.1
    # Only strokes leave the light: a whole box would show as a frame in a faint shadow.
    spared = partial(without_strokes, log_light, false > 0, mask & (false <= 0))
    return Estimate(found.subject, spared if found.find_light else None, shadow, boxes)


def guarded_mask(mask: np.ndarray, layers: LastLayers, detector: Detector) -> np.ndarray:
    """Take lettering out of an HxW boolean mask of any size."""
    false = find(planes(None, shrink(mask * np.uint8(255))[..., 0]), layers, detector).false
    return mask & ~enlarged(false * 100, mask.shape)
