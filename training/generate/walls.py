"""Doors, panels, awnings and plaques: plain surfaces that meet at straight edges.

A darker one here is paint or another face. The only shadows are those that fittings throw.
"""

import cv2
import numpy as np

from training.generate import blocks, marks, shadows
from training.generate.blocks import Stock, blend, painted
from training.generate.chance import (
    CORNERS,
    Rng,
    Shape,
    hue,
    ink_on,
    log_uniform,
    panel_colour,
    pick,
    ramp,
    tint,
    turned,
    weighted,
)

SIDE = 560


def _beside(rng: Rng, colour: np.ndarray) -> np.ndarray:
    """Return another paint, most often one that could pass for `colour` in shadow."""
    if rng.random() < 0.3:
        return panel_colour(rng)
    return colour * rng.uniform(0.2, 0.85) * np.exp(tint(rng, pick(rng, [0.01, 0.04, 0.12])))


def _pleats(rng: Rng, area: np.ndarray) -> None:
    folds = rng.standard_normal((rng.integers(1, 4), 2 + area.shape[1] // rng.integers(3, 25)), "f")
    relief = cv2.resize(folds, area.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    area[:] = cv2.convertScaleAbs(area * np.exp(relief * rng.uniform(0.05, 0.35))[..., None])


def _panel(rng: Rng, stock: Stock, area: np.ndarray) -> None:
    """Fill `area` with another surface, a view into a dimmer room, or a burnt-out sky."""
    colour = _beside(rng, blocks.ground(area))
    kind = weighted(rng, {"paint": 6, "curtain": 2, "view": 2, "sky": 1.5})
    if kind == "sky":
        area[:] = hue(rng, (0, 0.06), (0.97, 1))
    elif kind == "view":
        view = shadows.blurred(blocks.photograph(rng, stock, area.shape), log_uniform(rng, 0.3, 6))
        area[:] = cv2.convertScaleAbs(view, alpha=rng.uniform(0.15, 0.8))
    else:
        area[:] = painted(rng, stock, area.shape, colour, log_uniform(rng, 0.005, 0.2))
    if kind == "curtain":
        _pleats(rng, area)
    if rng.random() < 0.4:
        gloss = np.exp((ramp(area.shape, rng.uniform(0, 7)) - 0.5) * rng.uniform(0, 0.6))
        area[:] = cv2.convertScaleAbs(area * gloss[..., None])
    if rng.random() < 0.4:
        seam = (colour * pick(rng, [0.3, 0.6, 1.8])).clip(0, 255).tolist()
        cv2.rectangle(area, (0, 0), area.shape[1::-1], seam, int(rng.integers(2, 9)))


def awning(rng: Rng, stock: Stock, shape: Shape) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return a roof's or a blind's paint, its uint8 cover, and the shadow under it, 0 to 1."""
    paint = painted(rng, stock, shape, hue(rng, (0.05, 0.8), (0.15, 0.6)), rng.uniform(0, 0.15))
    if rng.random() < 0.5:
        _pleats(rng, paint)
    elif rng.random() < 0.8:
        ribs = ramp(shape, rng.normal(0, 0.2)) * rng.uniform(10, 50) % 1 < rng.uniform(0.1, 0.35)
        blend(
            paint,
            cv2.blur(ribs * np.uint8(255), (2, 2)),
            blocks.ground(paint) * rng.uniform(0.4, 1.5),
        )
    down, along = (ramp(shape, rng.normal(angle, 0.1)) for angle in (np.pi / 2, 0))
    top, height, reach = rng.uniform(-0.1, 0.7), rng.uniform(0.1, 0.4), log_uniform(rng, 0.02, 0.2)
    beside = np.abs(along - rng.uniform(0.3, 0.7)) < rng.uniform(0.15, 0.9)
    roof = beside & (down > top) & (down < top + height)
    under = beside & (down > top + height / 2) & (down < top + height + reach)
    shadow = shadows.blurred(under.astype(np.float32), log_uniform(rng, 0.5, 2.5)) * ~roof
    return paint, cv2.GaussianBlur(roof * np.uint8(255), (3, 3), 0.6), shadow


def _band(rng: Rng, area: np.ndarray, narrowest: float, widest: float) -> np.ndarray:
    """Return a strip right across `area`: along one of its edges, or anywhere."""
    axis = int(rng.integers(2))
    length = area.shape[axis]
    width = max(2, int(length * log_uniform(rng, narrowest, widest)))
    first = pick(rng, [0, length - width, rng.integers(length - width + 1)])
    return np.split(area, [first, first + width], axis)[1]


def _letter(rng: Rng, stock: Stock, area: np.ndarray) -> None:
    cover = marks.line(rng, stock.faces)
    fitting = min(cover.shape) * (np.array(area.shape[:2]) / cover.shape).min()
    cover = marks.posed(rng, cover, max(4, fitting * rng.uniform(0.3, 0.8)), 0)
    place = blocks.somewhere(rng, area, *cover.shape)
    blend(place, cover[: len(place), : place.shape[1]], ink_on(rng, blocks.ground(place)))


def _face(rng: Rng, stock: Stock, shape: Shape, wall: np.ndarray) -> np.ndarray:
    """Return a plaque's front: of one tone, of two, or with stripes."""
    colour = pick(rng, [wall * rng.uniform(0.8, 1.25), _beside(rng, wall), panel_colour(rng)])
    face = painted(rng, stock, shape, colour, log_uniform(rng, 0.005, 0.1))
    bands = []
    for _ in range(pick(rng, [0, 1, 1, 1, 2])):
        bands.append(band := _band(rng, face, 0.07, 0.6))
        band[:] = painted(rng, stock, band.shape, _beside(rng, colour), rng.uniform(0, 0.04))
    for part in [face, face, *bands]:  # up to two lines anywhere, and one on each band
        if min(part.shape[:2]) > 20 and rng.random() < 0.7:
            _letter(rng, stock, part)
    return face


def _mount(rng: Rng, stock: Stock, wall: np.ndarray, hidden: np.ndarray) -> None:
    """Hang a plaque on `wall`, and add its shadow to the uint8 `hidden`."""
    height, width = (int(SIDE * log_uniform(rng, 0.14, 0.62)) for _ in range(2))
    top, left = (int((SIDE - side) * rng.uniform(0.2, 0.8)) for side in (height, width))
    place, cover = np.s_[top : top + height, left : left + width], np.zeros_like(hidden)
    cover[place] = blocks.outline(rng, (height, width)) if rng.random() < 0.15 else 255
    face = _face(rng, stock, (height, width), blocks.ground(wall[place]))

    def swept(reach: float) -> np.ndarray:
        end, path = np.rint(rng.normal(0, reach, 2)).clip(-24, 24), np.zeros((49, 49), np.uint8)
        return cv2.dilate(cover, cv2.line(path, (24, 24), (end + 24).astype(int), 1))

    body = swept(pick(rng, [0, 2, 5, 10]))
    if rng.random() < 0.5:
        cv2.max(hidden, shadows.blurred(swept(18), log_uniform(rng, 1.5, 9)), dst=hidden)
    cv2.bitwise_and(hidden, ~body, dst=hidden)
    blend(wall, body, blocks.ground(face) * pick(rng, [0.35, 0.55, 0.75, 1.2]))
    blend(wall[place], cover[place], face)


def wall(rng: Rng, stock: Stock, shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    """Return an evenly lit uint8 RGB view, and how much of the lamp its plaques hide, 0 to 1."""
    colour = hue(rng, (0, pick(rng, [0.06, 0.2, 0.6])), (0.5, 1))
    canvas = painted(rng, stock, (SIDE, SIDE), colour, log_uniform(rng, 0.005, 0.2))
    if rng.random() < 0.2:
        canvas = cv2.convertScaleAbs(canvas, alpha=rng.uniform(1, 2.5))  # against the light
    hidden = np.zeros((SIDE, SIDE), np.uint8)
    for _ in range(pick(rng, [0, 1, 1, 2, 3])):
        area = _band(rng, canvas, 0.08, 0.45)
        _panel(rng, stock, _band(rng, area, 0.4, 0.9) if rng.random() < 0.3 else area)
    for _ in range(pick(rng, [0, 1, 1, 1, 2])):
        _mount(rng, stock, canvas, hidden)
    turn = rng.normal(0, pick(rng, [0.04, 0.2, 0.6]))
    seen = turned(CORNERS - 0.5 + rng.normal(0, 0.08, (4, 2)).clip(-0.16, 0.16), turn)
    seen = (seen * rng.uniform(0.65, 0.95) + 0.5) * SIDE
    warp = cv2.getPerspectiveTransform(seen.astype("f"), (CORNERS * shape[1::-1]).astype("f"))
    view, cover = (
        cv2.warpPerspective(plane, warp, shape[1::-1], borderMode=cv2.BORDER_REFLECT)
        for plane in (cv2.GaussianBlur(canvas, (3, 3), 0.6), hidden)
    )
    return view, cover / np.float32(255)
