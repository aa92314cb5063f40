"""The one pass at full size: divide a photo by a small, smoothly enlarged map of its light."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from unshade.light.runtime import thread_count

BAND_PIXELS = 500_000  # a band's light stays in the cache, and memory stays flat at any size


def _stretch_rows(gain: np.ndarray, height: int) -> tuple[np.ndarray, int]:
    """Resample `gain` so that each row stands for a whole number of the photo's rows."""
    step = max(1, height // len(gain))
    scale = step * len(gain) / height
    to_source = np.array([[1, 0, 0], [0, scale, (scale - 1) / 2]])
    size = (gain.shape[1], -(-height // step))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(gain, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), step


def relight(pixels: np.ndarray, light: np.ndarray, curve: np.ndarray | None = None) -> np.ndarray:
    """Return `pixels` over `light`, rounded and clipped. Where the light is 1, they are unchanged.

    Args:
        pixels: HxW or HxWx3, uint8 or uint16.
        light: float32 RGB of any size. It stays float: in 8 bits it is no faster, and it bands.
        curve: A table with an entry for every pixel value, applied last.
    """
    height, width = pixels.shape[:2]
    if pixels.ndim == 2:
        light = cv2.cvtColor(light, cv2.COLOR_RGB2GRAY)
    gain, step = _stretch_rows(1 / light, height)
    rows = max(4, BAND_PIXELS // (width * step))
    depth = cv2.CV_8U if pixels.dtype == np.uint8 else cv2.CV_16U
    result = np.empty(pixels.shape, pixels.dtype)

    def relight_bands(firsts: np.ndarray) -> None:
        # Fresh memory for each band would cost more than the arithmetic.
        buffer = np.empty(((rows + 2) * step, *pixels.shape[1:]), np.float32)
        for first in firsts:
            # One more row on each side makes the bands meet without a seam.
            above = min(first, 1)
            coarse = gain[first - above : first + rows + 1]
            fine = buffer[: len(coarse) * step]
            cv2.resize(coarse, (width, len(fine)), dst=fine)
            band = slice(first * step, (first + rows) * step)
            out = result[band]
            cv2.multiply(pixels[band], fine[above * step :][: len(out)], dst=out, dtype=depth)
            if curve is not None:
                cv2.LUT(out, curve, dst=out)

    firsts = np.arange(0, len(gain), rows)
    threads = min(thread_count(), len(firsts))
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(relight_bands, np.array_split(firsts, threads)))
    return result
