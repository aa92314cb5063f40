"""Buildings and mounted signs: the scenes that look most like pages."""

import cv2
import numpy as np

from training.generate import blocks, pages
from training.generate.blocks import Stock
from training.generate.chance import CORNERS, Rng, Shape, clouds, hue, log_uniform, pick, turned


def _mount(rng: Rng, photo: np.ndarray, thing: np.ndarray, size: np.ndarray) -> None:
    """Put `thing` on `photo` in perspective, at about this width and height."""
    whole, turn = np.array(photo.shape[1::-1]), rng.normal(0, pick(rng, [0.03, 0.25]))
    corners = turned((CORNERS - 0.5 + rng.normal(0, 0.06, (4, 2))) * size, turn)
    corners += whole * rng.uniform(0.25, 0.75, 2)
    thing = cv2.resize(thing, size.astype(int).clip(2).tolist(), interpolation=cv2.INTER_AREA)
    own = CORNERS * thing.shape[1::-1]
    warp = cv2.getPerspectiveTransform(own.astype(np.float32), corners.astype(np.float32))
    cv2.warpPerspective(thing, warp, whole.tolist(), photo, borderMode=cv2.BORDER_TRANSPARENT)


def _storeys(rng: Rng, wall: np.ndarray, glass: np.ndarray) -> np.ndarray:
    """Return a wall with a grid of windows or of cladding, through which `glass` shows."""
    rows, columns = (
        np.arange(side) / side * log_uniform(rng, 1.5, 11) % 1 > rng.uniform(0.03, 0.6)
        for side in wall.shape[:2]
    )
    return np.where(np.outer(rows, columns)[..., None], glass, wall)


def _surface(
    rng: Rng, stock: Stock, shape: Shape, values: tuple[float, float], most_texture: float
) -> np.ndarray:
    colour = hue(rng, (0, 0.3), values)
    return blocks.painted(rng, stock, shape, colour, rng.uniform(0.05, most_texture))


def front(rng: Rng, stock: Stock, shape: Shape) -> np.ndarray:
    """Return the fronts of buildings against a sky."""
    photo = blocks.flat(shape, hue(rng, (0, 0.25), (0.6, 1)))
    for _ in range(rng.integers(2, 6)):
        wall = _surface(rng, stock, shape, values=(0.25, 0.95), most_texture=0.25)
        glass = _surface(rng, stock, shape, values=(0, 0.7), most_texture=0.8)
        _mount(rng, photo, _storeys(rng, wall, glass), shape[1::-1] * rng.uniform(0.4, 1.3, 2))
    return cv2.convertScaleAbs(photo * np.exp(clouds(rng, shape, 3) * 0.12)[..., None])


def lay_on(rng: Rng, photo: np.ndarray, thing: np.ndarray, share: float) -> None:
    """Put a flat thing on a photo, of which it takes about this share."""
    size = np.array(thing.shape[1::-1], float)
    _mount(rng, photo, thing, size * np.sqrt(share * photo[..., 0].size / size.prod()))


def hang_sign(rng: Rng, stock: Stock, photo: np.ndarray) -> None:
    sign = pages.sign(rng, stock)
    if rng.random() < 0.5:
        sign = sign[: int(len(sign) * rng.uniform(0.2, 0.6))]
    dimmed = cv2.convertScaleAbs(sign, alpha=rng.uniform(0.4, 1))
    lay_on(rng, photo, dimmed, log_uniform(rng, 0.04, 0.2))
