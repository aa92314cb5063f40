"""Random choices, colours and smooth fields."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import cv2
import numpy as np

T = TypeVar("T")
Rng = np.random.Generator
Shape = tuple[int, ...]  # height and width come first
CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])  # of a unit square


def pick(rng: Rng, options: Sequence[T]) -> T:
    return options[rng.integers(len(options))]


def weighted(rng: Rng, weights: Mapping[T, float]) -> T:
    totals = np.cumsum(list(weights.values()))
    return list(weights)[np.searchsorted(totals, rng.random() * totals[-1])]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def hue(rng: Rng, saturation: tuple[float, float], value: tuple[float, float]) -> np.ndarray:
    """Return an RGB colour, 0 to 255, of any hue."""
    hsv = np.array([[[rng.uniform(0, 360), rng.uniform(*saturation), rng.uniform(*value)]]], "f")
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0] * 255


def panel_colour(rng: Rng) -> np.ndarray:
    """Return a colour that designers fill areas with. Greys are the ones that pass for shadow."""
    grey, pastel, muted = (
        ((0, 0.02), (0.4, 0.96)),
        ((0.05, 0.35), (0.85, 1)),
        ((0, 0.4), (0.3, 0.9)),
    )
    vivid, dark = ((0.5, 1), (0.5, 1)), ((0, 0.9), (0, 0.35))
    return hue(rng, *weighted(rng, {grey: 3, pastel: 3, muted: 1.5, vivid: 3, dark: 2}))


def ink_on(rng: Rng, ground: np.ndarray) -> np.ndarray:
    """Return an ink that can be read on the colour `ground`."""
    if ground.mean() < rng.uniform(90, 150):
        return hue(rng, (0, 0.03 if rng.random() < 0.75 else 0.8), (0.85, 1))
    black, faint, coloured = ((0, 0.1), (0, 0.15)), ((0, 0.1), (0.2, 0.6)), ((0.6, 1), (0.3, 0.9))
    return hue(rng, *weighted(rng, {black: 7, faint: 1.5, coloured: 2}))


def tint(rng: Rng, spread: float) -> np.ndarray:
    """Return a log RGB shift: mostly warm or cool, a little green or magenta."""
    warm, green = rng.normal(0, spread), rng.normal(0, spread * 0.4)
    return np.array([warm - green / 2, green, -warm - green / 2], np.float32)


def turned(points: np.ndarray, turn: float) -> np.ndarray:
    """Turn Nx2 points about the origin, by so many radians."""
    return points @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]


def clouds(rng: Rng, shape: Shape, cells: int) -> np.ndarray:
    """Return smooth noise of about unit spread, with `cells` bumps across."""
    grid = rng.standard_normal((cells, cells), np.float32)
    return cv2.resize(grid, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def ramp(shape: Shape, angle: float) -> np.ndarray:
    """Return a plane that rises from 0 to 1 in the direction `angle`."""
    across, down = float(np.cos(angle)), float(np.sin(angle))
    x, y = (np.linspace(-0.5, 0.5, side, dtype=np.float32) for side in (shape[1], shape[0]))
    reach = abs(across) + abs(down)
    return (x * (across / reach) + 0.5)[None] + (y * (down / reach))[:, None]


def radial(rng: Rng, shape: Shape) -> np.ndarray:
    """Return the squared distance from a random centre, scaled to reach 1."""
    centre = (0.5, 0.5) if rng.random() < 0.4 else rng.random(2)
    y, x = (
        np.linspace(-c, 1 - c, n, dtype=np.float32) for c, n in zip(centre, shape[:2], strict=True)
    )
    distance = (x * x)[None] + (y * y)[:, None]
    return distance / max(distance.max(), 1e-6)
