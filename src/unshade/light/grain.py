"""Calm the noise that comes up with a deep shadow."""

import cv2
import numpy as np

# Gains: below the first, noise hardly shows; past the second, smoothing would cost the print.
QUIET, LOUDEST = 3.3, 16
WIDTH = 5  # px of the blur
NOISIEST = 1.5  # grey levels of the photo; more than this is texture
REACH = 2.2  # times the mean noise
PATCH, STRIP = 128, 256  # px


def _noise(relit: np.ndarray, gain: np.ndarray) -> float:
    """Return the photo's mean noise, in its own values, on the plainest of its darkest ground."""
    cell = np.unravel_index(np.argmax(cv2.blur(gain, (15, 15))), gain.shape)
    centre = np.multiply(cell, relit.shape[:2]) // gain.shape
    top, left = np.maximum(centre - PATCH // 2, 0)
    patch = relit[top : top + PATCH, left : left + PATCH]
    rough = cv2.blur(cv2.absdiff(patch, cv2.blur(patch, (WIDTH, WIDTH))), (WIDTH, WIDTH))
    most = NOISIEST * np.iinfo(relit.dtype).max / 255
    return min(float(np.percentile(rough[::2, ::2], 35) / gain[cell]), most)


def calm(relit: np.ndarray, light: np.ndarray, strength: float) -> None:
    """Smooth `relit` in place where its light was low, moving no pixel by more than its noise."""
    gain = cv2.pow(cv2.extractChannel(light, 1), -strength)
    if gain.max() <= QUIET:
        return
    lifted = (gain.clip(QUIET, LOUDEST) - QUIET) * (REACH * _noise(relit, gain))
    allowed = lifted.round().astype(relit.dtype)
    x, y, width, height = cv2.boundingRect((allowed > 0).view(np.uint8))
    zoom = np.divide(relit.shape[1::-1], gain.shape[::-1])
    (left, top), (right, bottom) = np.rint([(x, y), (x + width, y + height)] * zoom).astype(int)
    if left == right or top == bottom:
        return
    limits = cv2.resize(allowed[y : y + height, x : x + width], (right - left, bottom - top))
    for first in range(0, bottom - top, STRIP):
        part, limit = relit[top:bottom, left:right][first : first + STRIP], limits[first:][:STRIP]
        if part.ndim == 3:
            limit = cv2.cvtColor(limit, cv2.COLOR_GRAY2RGB)
        smooth = cv2.blur(part, (WIDTH, WIDTH))
        # What stands out by three times the limit is print, and stays exactly as it is.
        limit = cv2.min(limit, cv2.addWeighted(limit, 3, cv2.absdiff(part, smooth), -1, 0))
        cv2.min(cv2.max(smooth, cv2.subtract(part, limit)), cv2.add(part, limit), dst=part)
