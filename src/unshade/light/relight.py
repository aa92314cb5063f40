"""The one pass at full size: multiply a photo by a small, smoothly enlarged map of gains."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from unshade.light.runtime import thread_count

BAND_PIXELS = 400_000  # a band's gains stay in the cache, and memory stays flat at any size


def _stretch_rows(gain: np.ndarray, height: int) -> tuple[np.ndarray, int]:
    """Resample `gain` so that each row stands for a whole number of the photo's rows."""
    step = max(1, height // len(gain))
    scale = step * len(gain) / height
    to_source = np.array([[1, 0, 0], [0, scale, (scale - 1) / 2]])
    size = (gain.shape[1], -(-height // step))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(gain, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), step


def relight(pixels: np.ndarray, gain: np.ndarray, curve: np.ndarray | None = None) -> np.ndarray:
    """Return `pixels` times `gain`, rounded and clipped.

    Args:
        pixels: HxW or HxWx3, uint8 or uint16.
        gain: float32 RGB of any size. It stays float throughout: 8 bits would band in deep shadow.
        curve: A table with an entry for every pixel value, applied last.
    """
    height, width = pixels.shape[:2]
    if pixels.ndim == 2:
        gain = cv2.cvtColor(gain, cv2.COLOR_RGB2GRAY)
    gain, step = _stretch_rows(gain, height)
    rows = max(4, BAND_PIXELS // (width * step))
    depth = cv2.CV_8U if pixels.dtype == np.uint8 else cv2.CV_16U
    result = np.empty(pixels.shape, pixels.dtype)

    def relight_band(first: int) -> None:
        band = slice(first * step, (first + rows) * step)
        # One more row of gains on each side makes the bands meet without a seam.
        above = min(first, 1)
        coarse = gain[first - above : first + rows + 1]
        fine = cv2.resize(coarse, (width, len(coarse) * step))[above * step :]
        out = result[band]
        cv2.multiply(pixels[band], fine[: len(out)], dst=out, dtype=depth)
        if curve is not None:
            cv2.LUT(out, curve, dst=out)

    with ThreadPoolExecutor(thread_count()) as pool:
        list(pool.map(relight_band, range(0, len(gain), rows)))
    return result
