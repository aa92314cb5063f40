"""Take what the detector found out of the mask and the light, and leave true shadow in."""

import cv2
import numpy as np

SURE = 1.5  # logit; shadow is the rarer class, so losing a true pixel costs more
MARGIN = 0.15  # of a box's short side; false shadow spreads a little past the lettering
BROAD = np.ones((21, 21), np.uint8)  # wider than a stroke
WHOLLY = 0.9


def filled(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return HxWxC float32 `values`, filled in smoothly wherever HxW `known` is False."""
    weight = known.astype(np.float32)[..., None]
    levels = [np.concatenate([values * weight, weight], axis=2)]
    while min(levels[-1].shape[:2]) > 2:
        levels.append(cv2.pyrDown(levels[-1]))
    total = levels.pop()
    for level in reversed(levels):
        # A coarser level counts only where the finer one knows nothing.
        total = cv2.scaleAdd(cv2.resize(total, level.shape[1::-1]), 0.05, level)
    return np.where(known[..., None], values, total[..., :-1] / (total[..., -1:] + 1e-20))


def covered(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return the HxW boolean array of the boxes and a margin round each."""
    inside = np.zeros(shape[:2], bool)
    for left, top, right, bottom in boxes:
        margin = 2 + MARGIN * min(right - left, bottom - top)
        rows, columns = (
            slice(max(0, round(first - margin)), round(last + margin))
            for first, last in ((top, bottom), (left, right))
        )
        inside[rows, columns] = True
    return inside


def _with_patches(inside: np.ndarray, doubted: np.ndarray) -> np.ndarray:
    """Add the patches that reach `inside`: the rest of a letter, or the board under it."""
    patches = cv2.connectedComponents(doubted.view(np.uint8))[1]
    reached = np.isin(patches, np.unique(patches[inside & doubted]))
    return inside | cv2.dilate(reached.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)


def _true_shadows(marked: np.ndarray, doubted: np.ndarray) -> np.ndarray:
    """Return the broad patches, but for those that are wholly doubted and wholly in view."""
    broad = cv2.morphologyEx(marked.view(np.uint8), cv2.MORPH_OPEN, BROAD)
    patches = cv2.connectedComponents(broad)[1].astype(int)
    share = np.bincount(patches.ravel(), doubted.ravel()) / np.bincount(patches.ravel()).clip(1)
    # Only at its edges is a shadow on lettering unlike a dark board.
    share[patches[[0, -1]]] = share[patches[:, [0, -1]]] = 0
    return (share < WHOLLY)[patches] & (patches > 0)


def false_shadow(
    mask: np.ndarray, strokes: np.ndarray, lettering: np.ndarray, taught: np.ndarray
) -> np.ndarray:
    """Return an HxW float32 map: up to 1 where shadow is false, down to -1 where it may be true.

    Args:
        mask: HxW uint8.
        strokes: The detector's HxW logits.
        lettering: Boxes in which, and on from which, `strokes` says what is false.
        taught: Boxes of things whose strokes the detector never learnt. All is false there but
            the shadow that reaches in from outside.
    """
    marked, doubted = mask > 127, (mask > 127) & (strokes > SURE)
    true = _true_shadows(marked, doubted)
    lettered = _with_patches(covered(lettering, mask.shape), doubted & ~true) & ~true
    false = np.where(lettered, np.tanh((strokes - SURE) / 2), np.float32(-1))
    if len(taught):
        inside = covered(taught, mask.shape)
        crossing = filled(mask[..., None] / np.float32(255), ~inside)[..., 0]
        false = np.where(inside, np.maximum(false, 1 - 2 * crossing), false)
    # Beside the mask, go by the nearest of it: that is where an enlarged stroke's edge falls.
    return cv2.GaussianBlur(false * (mask / np.float32(255) + np.float32(0.02)), (5, 5), 0.7)


def without_strokes(log_light: np.ndarray, false: np.ndarray, shadow: np.ndarray) -> np.ndarray:
    """Fill in the light on `false` pixels, and a fringe round them, from the lit ground nearby."""
    fringed = cv2.dilate(false.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool) & ~shadow
    ground = filled(log_light, ~fringed & ~shadow)
    return np.where(fringed[..., None], np.maximum(log_light, ground), log_light)
