"""Follow hard shadow edges more finely than the small copy can, so that they leave no outline.

Along such an edge the light is somewhere between its values on the two sides. Where the ground on
both sides is alike, the photo itself says where: at the value that makes the ground between match.
"""

import math
from collections.abc import Callable, Iterator

import cv2
import numpy as np

from unshade.light.features import close

# Lengths are in cells: pixels of the small copy.
STEP = 0.12  # log light; a smaller step across three cells leaves no outline to see
ABRUPT = 0.5  # of the whole edge's step; the small copy can follow a gentler edge
REACH = 5  # the width of the band round an edge, and of the marks that are not ground
ALONG = 2.5  # half the longest stroke that can lie against an edge
WINDOW = 13
MARGIN, STRIP = 4, 24
COARSE, FINEST = 4, 16  # samples a cell; a real camera's edges seldom need the second
PLAIN, ROUGH = 0.05, 0.1  # spreads of the ground's log, between which trust falls to nothing

Place = tuple[slice, slice]


def _square(size: int) -> np.ndarray:
    return np.ones((size, size), np.uint8)


def _green(image: np.ndarray) -> np.ndarray:
    return image[..., 1] if image.ndim == 3 else image


def _band(light: np.ndarray) -> np.ndarray:
    """Return the uint8 map of the cells near a hard edge."""
    depth = cv2.convertScaleAbs(cv2.log(light[..., 1] / light[::4, ::4, 1].max()), alpha=80)
    near, far = (cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, _square(size)) for size in (3, 9))
    hard = (near > STEP * 80) & (near > cv2.convertScaleAbs(far, alpha=ABRUPT))
    # A shadow as thin as a stroke would be closed over like one.
    thin = cv2.morphologyEx(depth, cv2.MORPH_TOPHAT, _square(REACH)) > STEP * 80
    band = cv2.dilate(hard.view(np.uint8), _square(REACH))
    return cv2.subtract(band, cv2.dilate(thin.view(np.uint8), _square(REACH)))


def _tiles(band: np.ndarray) -> Iterator[tuple[int, int, int, int]]:
    """Cover the band with rectangles of cells: left, top, right, bottom."""
    for top in range(0, len(band), STRIP):
        strip = band[top : top + STRIP]
        if not (columns := np.flatnonzero(strip.max(axis=0))).size:
            continue
        for run in np.split(columns, np.flatnonzero(np.diff(columns) > 2 * MARGIN) + 1):
            for first in run[:: 4 * STRIP]:
                x, y, width, height = cv2.boundingRect(
                    strip[:, first : min(first + 5 * STRIP, run[-1] + 1)]
                )
                yield first + x, top + y, first + x + width, top + y + height


def _line_along(gain: np.ndarray, reach: int) -> np.ndarray:
    """Return a kernel: a line that runs as the edges in `gain` mostly do."""
    green = _green(gain)
    x, y = cv2.Sobel(green, -1, 1, 0).ravel(), cv2.Sobel(green, -1, 0, 1).ravel()
    angle = math.atan2(2 * x.dot(y), x.dot(x) - y.dot(y)) / 2
    end = round(reach * (1 - math.sin(angle))), round(reach * (1 + math.cos(angle)))
    kernel = cv2.line(np.zeros((2 * reach + 1,) * 2, np.uint8), (reach, reach), end, 1)
    return np.maximum(kernel, kernel[::-1, ::-1])


def _ground(patch: np.ndarray, gain: np.ndarray, samples: float) -> np.ndarray:
    """Return a patch without its lettering, in float32, at so many `samples` a cell of `gain`."""
    if round(samples * len(gain)) < len(patch):
        patch = cv2.resize(patch, (round(samples * gain.shape[1]), round(samples * len(gain))))
    closed = close(patch, int(samples * REACH / 4) * 2 + 1)
    # A square cannot part the shadow from a stroke that touches it, which would then be lifted.
    line = _line_along(gain, round(samples * ALONG))
    return cv2.morphologyEx(closed, cv2.MORPH_CLOSE, line).astype(np.float32) + 0.5


def _outruns(ground: np.ndarray, gain: np.ndarray) -> bool:
    """Say whether the ground takes most of the light's whole step between two samples."""
    green = _green(ground)
    logs = (np.log(lines[::4]) for lines in (green, green.T))
    jump = max(cv2.norm(lines[:, 1:], lines[:, :-1], cv2.NORM_INF) for lines in logs)
    return bool(jump > 0.5 * np.log(gain.max() / gain.min()))


def _ground_beside(
    relit: np.ndarray, band: np.ndarray, window: int = WINDOW
) -> tuple[np.ndarray, np.ndarray]:
    """Carry the relit ground in across the band, and say from 0 to 1 how plain it is there."""
    logs, beside = cv2.split(cv2.log(relit)), (1 - band).astype(np.float32)
    green, share = logs[len(logs) // 2], cv2.blur(beside, (window, window)) + 1e-9
    *means, square = (
        cv2.blur(plane * beside, (window, window)) / share for plane in (*logs, green * green)
    )
    spread = np.sqrt(np.abs(square - np.square(means[len(logs) // 2])))
    trust = ((ROUGH - spread) / (ROUGH - PLAIN)).clip(0, 1) * band * (share > 0.15)
    return cv2.exp(cv2.merge(means)), trust


def _on_plain_ground(pixels: np.ndarray, light: np.ndarray, band: np.ndarray) -> np.ndarray:
    """Drop the band where a quick look shows rough ground, as in most of a street."""
    some = np.s_[::2, ::2]
    sampled = _green(cv2.resize(pixels, band.shape[::-1], interpolation=cv2.INTER_NEAREST))
    relit = (close(sampled, REACH)[some] + np.float32(0.5)) / light[..., 1][some]
    plain = (_ground_beside(relit, band[some], WINDOW // 2 + 1)[1] > 0.5).view(np.uint8)
    return cv2.bitwise_and(band, cv2.resize(cv2.dilate(plain, _square(3)), band.shape[::-1]))


def _tile_gain(patch: np.ndarray, gain: np.ndarray, band: np.ndarray) -> np.ndarray | None:
    """Return a fine gain for a patch of the photo, or None if the ground there is too uneven."""
    cells = band.shape[::-1]
    ground = _ground(patch, gain, min(len(patch) / len(band), COARSE))
    if len(patch) > len(ground) and _outruns(ground, gain):
        ground = _ground(patch, gain, min(len(patch) / len(band), FINEST))
    wanted, trust = _ground_beside(cv2.resize(ground, cells) * gain, band)
    if not trust.any():
        return None
    trust = cv2.blur(trust, (3, 3))
    size = ground.shape[1::-1]
    least, most = (
        cv2.resize(cv2.blendLinear(limit(gain, _square(REACH + 2)), gain, trust, 1 - trust), size)
        for limit in (cv2.erode, cv2.dilate)
    )
    return cv2.min(cv2.max(cv2.divide(cv2.resize(wanted, size), ground), least), most)


def edge_gains(
    pixels: np.ndarray, light: np.ndarray, to_gain: Callable[[np.ndarray], np.ndarray]
) -> Iterator[tuple[Place, np.ndarray]]:
    """Yield places in a photo along its hard shadow edges, each with a finer gain, of its size.

    Args:
        pixels: HxW or HxWx3, uint8 or uint16.
        light: The small float32 RGB light.
        to_gain: Turns a light into its gain.
    """
    zoom = np.array(pixels.shape[1::-1] * 2) / (light.shape[1::-1] * 2)
    if zoom.min() < 1:
        return
    if not (band := _band(light)).any():
        return
    for tile in _tiles(_on_plain_ground(pixels, light, band)):
        outer = np.clip(np.add(tile, [-MARGIN, -MARGIN, MARGIN, MARGIN]), 0, band.shape[::-1] * 2)
        cells = np.s_[outer[1] : outer[3], outer[0] : outer[2]]
        (x0, y0, x1, y1), (left, top, right, bottom) = np.rint([outer * zoom, tile * zoom]).astype(
            int
        )
        coarse = (
            light[cells] if pixels.ndim == 3 else cv2.cvtColor(light[cells], cv2.COLOR_RGB2GRAY)
        )
        if (gain := _tile_gain(pixels[y0:y1, x0:x1], 1 / coarse, band[cells])) is not None:
            full = cv2.resize(to_gain(1 / gain), (x1 - x0, y1 - y0))
            yield (
                np.s_[top:bottom, left:right],
                full[top - y0 : bottom - y0, left - x0 : right - x0],
            )
