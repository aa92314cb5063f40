"""The one pass at full size: divide a photo by a small, smoothly enlarged map of its light."""

import mmap
from functools import partial

import cv2
import numpy as np

from unshade.light.edges import edge_gains
from unshade.light.ink import NO_TOE, Toe
from unshade.light.threads import meanwhile, thread_count

BAND_PIXELS = 400_000  # a band's light stays in the cache, and memory stays flat at any size
APART = 4  # bands
READIED_BYTES = 40_000_000  # more would keep the other threads waiting
GAINS_A_ROW = 3  # interpolating finer than this between two rows of the light shows nothing


def _stretch_rows(gain: np.ndarray, height: int, step: int) -> np.ndarray:
    """Resample `gain` so that each of its rows stands for exactly `step` of the photo's."""
    scale = step * len(gain) / height
    to_source = np.array([[1, 0, 0], [0, scale, (scale - 1) / 2]])
    size = (gain.shape[1], -(-height // step))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(gain, to_source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _lift(
    source: np.ndarray, gains: np.ndarray, black: float, work: np.ndarray, out: np.ndarray
) -> None:
    """Write (source + black) x gains - black to `out`.

    `work` is float32, with a whole number of rows for each of `gains`, and no fewer than `source`.
    """
    source, work, out = (x.reshape(len(x), -1) for x in (source, work, out))
    values = work[: len(source)]
    # Unlike `cv2.add`, these start no threads of OpenCV's own, which would stall ours.
    work[:] = np.full(source.shape[1], black, np.float32)  # twice as fast as `fill`
    cv2.accumulate(source, values)
    shared = work.reshape(len(gains), -1, source.shape[1])
    shared *= gains.reshape(len(gains), 1, -1)
    if out.dtype == np.uint8:
        cv2.convertScaleAbs(values, dst=out, beta=-black)
    else:
        cv2.subtract(values, np.array(black), dst=out, dtype=cv2.CV_16U)


def blank_like(pixels: np.ndarray) -> np.ndarray:
    """Return an array for `relight` to fill, with the slow first write to its pages done."""
    blank = np.empty(pixels.shape, pixels.dtype)
    np.copyto(blank.ravel().view(np.uint8)[: READIED_BYTES : mmap.PAGESIZE], 0)
    return blank


def relight(
    pixels: np.ndarray,
    light: np.ndarray,
    strength: float = 1,
    toe: Toe = NO_TOE,
    blank: np.ndarray | None = None,
) -> np.ndarray:
    """Return `pixels` over `light`, rounded and clipped. In full light they are unchanged.

    Args:
        pixels: HxW or HxWx3, uint8 or uint16.
        light: float32 RGB of any size. It stays float: in 8 bits it is no faster, and it bands.
        strength: The power to which the light is raised.
        toe: What the camera took off every value. It is put back for the division.
        blank: Where to write the result.
    """
    height, width = pixels.shape[:2]
    coarsest = cv2.cvtColor(light, cv2.COLOR_RGB2GRAY) if pixels.ndim == 2 else light
    step = max(1, height // len(light))
    sharing = max(1, step // GAINS_A_ROW)  # rows of the photo that use one row of gains
    zoom = step // sharing
    step = zoom * sharing
    to_gain = partial(toe.gain, strength=strength)
    gain = _stretch_rows(to_gain(coarsest), height, step)
    rows = max(4, BAND_PIXELS // (width * step))
    black = toe.level * np.iinfo(pixels.dtype).max / 255
    result = np.empty(pixels.shape, pixels.dtype) if blank is None else blank
    firsts = range(0, len(gain), rows)
    # Threads on neighbouring bands would wait for each other's fresh pages of memory.
    waiting = iter(sorted(firsts, key=lambda first: first // rows % APART))

    def relight_edge(patch: np.ndarray, fine: np.ndarray) -> np.ndarray:
        out, work = np.empty(patch.shape, patch.dtype), np.empty(patch.shape, np.float32)
        _lift(patch, fine, black, work, out)
        return out

    def relight_bands() -> None:
        # Fresh memory for each band would cost more than the arithmetic.
        buffer = np.empty(((rows + 2) * zoom, *pixels.shape[1:]), np.float32)
        work = np.empty((rows * step, *pixels.shape[1:]), np.float32)
        for first in waiting:
            # One more row on each side makes the bands meet without a seam.
            above = min(first, 1)
            coarse = gain[first - above : first + rows + 1]
            size = (width, len(coarse) * zoom)
            fine = cv2.resize(coarse, size, dst=buffer[: size[1]])[above * zoom :][: rows * zoom]
            band = np.s_[first * step : (first + rows) * step]
            _lift(pixels[band], fine, black, work[: len(fine) * sharing], result[band])

    # This thread works too: if it only waited, its helpers would often be put on one core.
    helpers = [meanwhile(relight_bands) for _ in range(min(thread_count(), len(firsts)) - 1)]
    edges = [
        (at, relight_edge(pixels[at], fine)) for at, fine in edge_gains(pixels, light, to_gain)
    ]
    relight_bands()
    for finish in helpers:
        finish()
    for place, patch in edges:
        result[place] = patch
    return result
