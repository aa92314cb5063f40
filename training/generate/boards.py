"""Signboards seen from any side, with the place of each line on them."""

from typing import NamedTuple

import cv2
import numpy as np

from training.generate import blocks, marks
from training.generate.blocks import Stock
from training.generate.chance import (
    CORNERS,
    Rng,
    Shape,
    clouds,
    ink_on,
    log_uniform,
    panel_colour,
    pick,
    turned,
    weighted,
)


class Board(NamedTuple):
    """All of the photo's height and width."""

    paint: np.ndarray  # RGB
    outline: np.ndarray  # uint8 cover
    lines: list[np.ndarray]  # uint8 covers


def _row_of_likes(rng: Rng) -> np.ndarray:
    """Return windows, rivets or slats: in a row like letters, but all the same."""
    width, gap = int(log_uniform(rng, 6, 70)), int(log_uniform(rng, 3, 40))
    one = np.zeros((40, width + gap), np.uint8)
    if rng.random() < 0.4:
        cv2.ellipse(one, ((width / 2, 20), (width, 38), 0), 255, pick(rng, [-1, -1, 4]))
    else:
        cv2.rectangle(one, (1, 1), (width, 38), 255, pick(rng, [-1, -1, 4]))
        if rng.random() < 0.3:
            one[18:22] = one[:, width // 2 : width // 2 + 3] = 0
    return np.tile(one, rng.integers(3, 14))


def _rows(rng: Rng, stock: Stock, height: float) -> list[tuple[np.ndarray, bool]]:
    """Return the covers of a board's rows, each with whether it is lettering."""
    rows = []
    for _ in range(pick(rng, [1, 1, 2, 2, 3, 4, 6])):
        lettered = rng.random() < 0.85
        cover = marks.line(rng, stock.faces) if lettered else _row_of_likes(rng)
        if len(cover) > cover.shape[1]:
            cover = np.ascontiguousarray(np.rot90(cover))
        cover = marks.posed(rng, cover, max(5, height * log_uniform(rng, 0.45, 1.1)), 0)
        rows.append((cover[:, : int(height * 10)], lettered))
    return rows


def _seen(rng: Rng, size: np.ndarray, shape: Shape) -> np.ndarray:
    """Return the homography that puts a board of this width and height somewhere in view."""
    turn = weighted(rng, {rng.normal(0, 0.06): 5, rng.normal(0, 0.5): 4, rng.uniform(-3.2, 3.2): 1})
    corners = (CORNERS - 0.5) * size + rng.normal(0, 0.07, (4, 2)).clip(-0.15, 0.15) * size.min()
    corners = turned(corners, turn) + np.array(shape[1::-1]) * rng.uniform(0.2, 0.8, 2)
    return cv2.getPerspectiveTransform((CORNERS * size).astype("f"), corners.astype("f"))


def board(rng: Rng, stock: Stock, shape: Shape, sheen: float = 0.12) -> Board:
    """`sheen` is the most that its paint varies, in log brightness."""
    height = min(shape) * log_uniform(rng, 0.04, 0.26)
    rows = _rows(rng, stock, height)
    margins = (height * log_uniform(rng, 0.2, 5) * rng.uniform(0.6, 1.4, 2)).astype(int) + 1
    gaps = [len(cover) * (1 + log_uniform(rng, 0.12, 1.2)) for cover, _ in rows]
    *tops, bottom = np.cumsum([margins[1], *gaps]).astype(int)
    widest, centred = max(cover.shape[1] for cover, _ in rows), rng.random() < 0.6
    size = np.array([widest + 2 * margins[0], bottom + margins[1]])
    warp = _seen(rng, size, shape)

    def in_view(cover: np.ndarray, left: int = 0, top: int = 0) -> np.ndarray:
        return cv2.warpPerspective(
            cover, warp @ [[1, 0, left], [0, 1, top], [0, 0, 1]], shape[::-1]
        )

    ground = panel_colour(rng)
    paint, ink = blocks.flat(shape, ground), ink_on(rng, ground)
    if rng.random() < 0.4:
        paint = blocks.painted(rng, stock, shape, ground, rng.uniform(0.05, 0.3))
    if rng.random() < 0.35:
        border, inset = np.zeros(size[::-1], np.uint8), int(margins.min() * rng.uniform(0, 0.7))
        cv2.rectangle(border, (inset, inset), size - inset, 255, int(1 + height * rng.random() / 6))
        blocks.blend(paint, in_view(border), ink)
    lines = []
    for (cover, lettered), top in zip(rows, tops, strict=True):
        cover = in_view(cover, margins[0] + centred * (widest - cover.shape[1]) // 2, top)
        if rng.random() < 0.3:
            ink = ground + (ink_on(rng, ground) - ground) * rng.uniform(0.45, 1)
        if rng.random() < 0.2:
            side = np.roll(cover, np.rint(rng.normal(0, height / 14, 2)).astype(int), (0, 1))
            blocks.blend(paint, side, pick(rng, [ground * 0.4, ink_on(rng, ink)]))
        blocks.blend(paint, cover, ink)
        if lettered:
            lines.append(cover)
    gloss = np.exp(clouds(rng, shape, int(rng.integers(2, 5))) * rng.uniform(0, sheen))
    paint = cv2.convertScaleAbs(paint * gloss[..., None], alpha=rng.uniform(0.55, 1))
    outline = in_view(np.full(size[::-1], 255, np.uint8))
    return Board(cv2.GaussianBlur(paint, (5, 5), log_uniform(rng, 0.2, 1)), outline, lines)
