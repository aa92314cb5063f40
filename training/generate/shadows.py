"""Light fields: cast shadows and the slower shading under them, as the log of encoded values."""

import cv2
import numpy as np

from training.generate.chance import (
    Rng,
    Shape,
    clouds,
    log_uniform,
    pick,
    radial,
    ramp,
    tint,
    weighted,
)


def _limb(
    cover: np.ndarray, start: np.ndarray, angle: float, length: float, width: float
) -> np.ndarray:
    """Draw a round-ended bar, and return its far end."""
    end = start + length * np.array([np.cos(angle), np.sin(angle)])
    cv2.line(cover, start.astype(int).tolist(), end.astype(int).tolist(), 255, max(1, int(width)))
    return end


def _spot(rng: Rng, cover: np.ndarray) -> np.ndarray:
    return rng.uniform(0.05, 0.95, 2) * cover.shape[::-1]


def hand(rng: Rng, cover: np.ndarray) -> None:
    size, angle, palm = (
        max(cover.shape) * rng.uniform(0.1, 0.35),
        rng.uniform(0, 7),
        _spot(rng, cover),
    )
    _limb(cover, palm, angle + np.pi + rng.normal(0, 0.3), size * 12, size * rng.uniform(0.6, 0.9))
    _limb(cover, palm, angle, size * 0.2, size)
    spread = rng.uniform(0.1, 0.45)
    for finger in range(-2, 3):
        turn = angle + finger * spread + rng.normal(0, 0.06)
        knuckle = _limb(cover, palm, turn, size * rng.uniform(0.5, 0.95), size * 0.24)
        _limb(cover, knuckle, turn + rng.normal(0, 0.25), size * rng.uniform(0, 0.5), size * 0.19)


def fingers(rng: Rng, cover: np.ndarray) -> None:
    """Reach in from an edge with long, spread fingers, which are as thin as a drawing's lines."""
    length, angle = max(cover.shape) * rng.uniform(0.2, 0.6), rng.uniform(0, 7)
    outwards = -np.array([np.cos(angle), np.sin(angle)])
    wrist = (0.5 + outwards / np.abs(outwards).max() * rng.uniform(0.4, 0.7)) * cover.shape[::-1]
    width, spread = length * rng.uniform(0.07, 0.13), rng.uniform(0.15, 0.4)
    _limb(cover, wrist, angle + np.pi, length * 4, width * 4)
    for finger in range(-2, 3):
        turn = angle + finger * spread + rng.normal(0, 0.05)
        knuckle = _limb(cover, wrist, turn, length * rng.uniform(0.5, 0.7), width * 1.2)
        _limb(cover, knuckle, turn + rng.normal(0, 0.15), length * rng.uniform(0.2, 0.5), width)


def phone(rng: Rng, cover: np.ndarray) -> None:
    size, centre = max(cover.shape) * rng.uniform(0.2, 0.7), _spot(rng, cover)
    angle = rng.uniform(0, 360) if rng.random() < 0.6 else rng.integers(4) * 90 + rng.normal(0, 5)
    body = cv2.boxPoints((centre.tolist(), (size, size * rng.uniform(0.4, 0.8)), angle))
    corners = [body.astype(np.int32)]
    cv2.fillPoly(cover, corners, 255)
    cv2.polylines(cover, corners, True, 255, max(1, int(size * rng.uniform(0, 0.15))))
    grip = (body[0] + body[1]) / 2
    arm = np.radians(angle) + np.pi + rng.normal(0, 0.5)
    # Held by its corners, a phone throws a bare box, as like a printed panel as a shadow gets.
    _limb(cover, grip, arm, size * 8, size * rng.uniform(*pick(rng, [(0.3, 0.7), (0.08, 0.3)])))
    for _ in range(rng.integers(4)):
        _limb(cover, grip, rng.uniform(0, 7), size * rng.uniform(0.3, 0.6), size * 0.15)


def wall(rng: Rng, cover: np.ndarray) -> None:
    """Cover one side of a straight or wandering edge, or a corner or band between two."""
    inside = np.ones(cover.shape, bool)
    for _ in range(pick(rng, [1, 1, 2])):
        square = rng.random() < 0.2
        side = ramp(cover.shape, rng.integers(4) * np.pi / 2 if square else rng.uniform(0, 7))
        if rng.random() < 0.55:
            side += clouds(rng, cover.shape, int(rng.integers(3, 9))) * rng.uniform(0, 0.08)
        inside &= side > rng.uniform(0.2, 0.8)
    cover[inside] = 255


def head(rng: Rng, cover: np.ndarray) -> None:
    centre = _spot(rng, cover)
    for _ in range(rng.integers(1, 4)):
        axes = max(cover.shape) * rng.uniform(0.15, 0.7, 2)
        cv2.ellipse(cover, (centre.tolist(), axes.tolist(), rng.uniform(0, 180)), 255, -1)
        centre = centre + rng.normal(0, 0.4, 2) * axes


def blobs(rng: Rng, cover: np.ndarray) -> None:
    """Cover with anything from one patch to the dapple under a tree."""
    cells = int(log_uniform(rng, 3, 16))
    field = clouds(rng, cover.shape, cells) + clouds(rng, cover.shape, cells * 3) * rng.uniform(
        0, 0.4
    )
    cover[field > rng.uniform(-0.5, 0.9)] = 255


def rods(rng: Rng, cover: np.ndarray) -> None:
    """Cover with pens, cables and handles."""
    for _ in range(rng.integers(1, 5)):
        width = max(cover.shape) * log_uniform(rng, 0.012, 0.14)
        point, angle = _spot(rng, cover), rng.uniform(0, 7)
        _limb(cover, point, angle + np.pi, 2 * max(cover.shape), width)
        bend = rng.normal(0, 0.25) * (rng.random() < 0.6)
        for step in range(rng.integers(0, 20)):
            point = _limb(cover, point, angle + bend * step, max(cover.shape) * 0.05, width)


def blinds(rng: Rng, cover: np.ndarray) -> None:
    cover[
        ramp(cover.shape, rng.uniform(0, 7)) * rng.uniform(1.5, 9) % 1 < rng.uniform(0.2, 0.7)
    ] = 255


OCCLUDERS = {
    hand: 3.5,
    fingers: 2.5,
    phone: 6,
    wall: 6,
    head: 2.5,
    blobs: 2,
    rods: 2.5,
    blinds: 0.5,
}


def blurred(image: np.ndarray, sigma: float) -> np.ndarray:
    if sigma < 4:
        return cv2.GaussianBlur(image, (0, 0), sigma)
    box = (int(sigma) * 2 + 1,) * 2
    return cv2.blur(cv2.blur(cv2.blur(image, box), box), box)


def occlusion(rng: Rng, shape: Shape) -> np.ndarray:
    """Return how much of a lamp is hidden, 0 to 1, with a penumbra that varies along the edge."""
    outline = np.zeros(shape[:2], np.uint8)
    weighted(rng, OCCLUDERS)(rng, outline)
    if rng.random() < 0.06:
        outline = ~outline
    sharp = outline.astype(np.float32) / 255
    sigma = log_uniform(rng, *((0.25, 1.3) if rng.random() < 0.35 else (0.5, max(shape) * 0.05)))
    cover = blurred(sharp, sigma)
    if rng.random() < 0.6:
        far = (ramp(shape, rng.uniform(0, 7)) * 2 - 0.5).clip(0, 1)
        cover += far * (blurred(sharp, sigma * rng.uniform(1.5, 4)) - cover)
    if rng.random() < 0.25:
        # A second lamp throws a second, shifted copy.
        shift = np.hstack([np.eye(2), rng.normal(0, max(shape) * pick(rng, [0.05, 0.15]), (2, 1))])
        copy = cv2.warpAffine(cover, shift, cover.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        cover += rng.uniform(0.2, 0.5) * (copy - cover)
    return cover.clip(0, 1)


def coloured(plane: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return cv2.merge([plane * float(channel) for channel in colour])


def shadow_light(
    rng: Rng, cover: np.ndarray, plain: bool = False, sunlit: bool = False
) -> np.ndarray:
    """Return the HxWx3 log light under `cover`. `plain` is flat and grey; `sunlit` is sky blue."""
    shape = cover.shape
    left = rng.uniform(0.25, 0.88) if rng.random() < 0.85 else rng.uniform(0.08, 0.3)
    if sunlit:
        left = rng.uniform(0.2, 0.65)
    # Light adds up in linear values, which skews the penumbra in encoded ones.
    gamma = 1 if plain else rng.uniform(1, 2.2)
    light = cv2.log(1 - cover * (1 - left**gamma)) / gamma
    if plain:
        return coloured(light, np.ones(3))
    light *= np.exp(clouds(rng, shape, int(rng.integers(2, 8))) * rng.uniform(0, 0.25))
    # Light that bounces off a hand or a wall gives one shadow more than one colour.
    bounce = light * clouds(rng, shape, int(rng.integers(2, 6)))
    colour = np.exp(tint(rng, pick(rng, [0.04, 0.12, 0.25])))
    if sunlit:
        colour = np.exp(tint(rng, 0.03) + np.array([0.7, 0, -1.2]) * rng.uniform(0, 0.35))
    return coloured(light, colour) + coloured(bounce, tint(rng, log_uniform(rng, 0.01, 0.1)))


def cast_shadow(rng: Rng, shape: Shape, plain: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return a shadow's HxWx3 log light and its HxW cover."""
    cover = occlusion(rng, shape)
    return shadow_light(rng, cover, plain), cover


def folds(rng: Rng, shape: Shape) -> np.ndarray:
    """Return the HxW log light of a book's gutter, or of creases."""
    if rng.random() < 0.55:
        angle = rng.integers(4) * np.pi / 2 + rng.normal(0, 0.06)
        offset = ramp(shape, angle) - pick(rng, [rng.uniform(0, 0.1), rng.uniform(0.3, 0.7)])
        widths = np.where(offset > 0, *np.exp(rng.uniform(-4.2, -1.8, 2)).astype(np.float32))
        return np.exp(-np.abs(offset) / widths) * -rng.uniform(0.15, 1)
    light = np.zeros(shape[:2], np.float32)
    for _ in range(rng.integers(1, 5)):
        offset = ramp(shape, rng.uniform(0, 7)) - rng.uniform(0.2, 0.8)
        step = np.tanh(offset * rng.uniform(40, 300)) * np.exp(-np.abs(offset) * rng.uniform(3, 25))
        light += step * (clouds(rng, shape, 4) * rng.uniform(0.01, 0.06))
    return light


def room_light(rng: Rng, shape: Shape) -> np.ndarray:
    """Return the HxWx3 log light of a lamp's fall-off, vignetting and mixed colours of light."""
    grid = (48, 48)
    mix = rng.dirichlet([1, 1, 1]).astype(np.float32) * log_uniform(rng, 0.06, 1)
    slope = (
        ramp(grid, rng.uniform(0, 7)) ** 2 if rng.random() < 0.4 else ramp(grid, rng.uniform(0, 7))
    )
    level = clouds(rng, grid, int(rng.integers(2, 6))) * (0.3 * mix[0])
    level -= slope * mix[1] + radial(rng, grid) * mix[2]
    light = coloured(level, np.exp(tint(rng, 0.2)))
    for _ in range(2):
        light += coloured(
            clouds(rng, grid, int(rng.integers(2, 5))), tint(rng, log_uniform(rng, 0.003, 0.05))
        )
    light += clouds(rng, grid, int(rng.integers(8, 24)))[..., None] * rng.uniform(0, 0.006)
    return cv2.resize(light, (shape[1], shape[0]))
