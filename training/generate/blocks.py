"""Things printed on pages. Each block draws in place on `area`, an HxWx3 uint8 RGB view."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from training.generate.chance import (
    Rng,
    Shape,
    clouds,
    hue,
    ink_on,
    log_uniform,
    panel_colour,
    pick,
    radial,
    ramp,
)
from training.generate.lettering import Face, find_faces, text_block


@dataclass(frozen=True)
class Stock:
    """The fonts and pictures that pages are made from."""

    faces: dict[str, list[Face]]
    pictures: list[np.ndarray]

    @classmethod
    def load(cls, fonts: Path, pictures: Path) -> "Stock":
        files = sorted(pictures.iterdir())
        return cls(find_faces(fonts), [np.asarray(Image.open(f).convert("RGB")) for f in files])


@dataclass(frozen=True)
class Press:
    """The chance, stock and body type that the blocks of one page share."""

    rng: Rng
    stock: Stock
    face: Face
    size: float


def flat(shape: Shape, colour: np.ndarray) -> np.ndarray:
    return np.tile(colour.clip(0, 255).astype(np.uint8), (1, shape[1], 1)).repeat(shape[0], axis=0)


def blend(area: np.ndarray, cover: np.ndarray, over: np.ndarray) -> None:
    """Lay a colour or an image on `area`, as thickly as the uint8 `cover` says."""
    layer = flat(area.shape, over) if over.ndim == 1 else over
    share = cv2.cvtColor(cover, cv2.COLOR_GRAY2RGB)
    area[:] = cv2.add(
        cv2.multiply(area, ~share, scale=1 / 255), cv2.multiply(layer, share, scale=1 / 255)
    )


def ground(area: np.ndarray) -> np.ndarray:
    return area[::8, ::8].mean(axis=(0, 1))


def inset(rng: Rng, area: np.ndarray, most: float) -> np.ndarray:
    y, x = (int(side * rng.uniform(most / 4, most)) for side in area.shape[:2])
    return area[y : area.shape[0] - y, x : area.shape[1] - x]


def somewhere(rng: Rng, area: np.ndarray, height: float, width: float) -> np.ndarray:
    rows, columns = (
        int(np.clip(want, 1, n)) for want, n in zip((height, width), area.shape[:2], strict=True)
    )
    top, left = rng.integers(area.shape[0] - rows + 1), rng.integers(area.shape[1] - columns + 1)
    return area[top : top + rows, left : left + columns]


def gradient(rng: Rng, shape: Shape) -> np.ndarray:
    """Return a printed gradient: straight or round, between two or three colours."""
    start = panel_colour(rng)
    ends = [panel_colour(rng), np.full(3, 255.0), start * rng.uniform(0.2, 0.8), (start + 255) / 2]
    stops = [start, pick(rng, ends)]
    if rng.random() < 0.25:  # grey to grey is the gradient most like shading
        stops = [
            np.full(3, pick(rng, [255.0, rng.uniform(0, 255)])),
            np.full(3, rng.uniform(0, 230)),
        ]
    if rng.random() < 0.2:
        stops.append(pick(rng, [start, panel_colour(rng)]))
    if rng.random() < 0.25:
        position = radial(rng, shape) ** pick(rng, [0.5, 1.0])
    elif rng.random() < 0.08:
        position = (clouds(rng, shape, int(rng.integers(2, 7))) * 0.2 + 0.5).clip(0, 1)
    else:
        position = ramp(
            shape, pick(rng, [0, 0, np.pi / 2, np.pi / 2, np.pi / 4, rng.uniform(0, 3)])
        )
    knots = np.linspace(0, 255 if rng.random() < 0.75 else rng.uniform(60, 255), len(stops))
    colours = np.array(stops[:: pick(rng, [1, -1])])
    table = np.stack([np.interp(np.arange(256), knots, channel) for channel in colours.T], axis=-1)
    index = cv2.cvtColor(cv2.convertScaleAbs(position, alpha=255), cv2.COLOR_GRAY2RGB)
    return cv2.LUT(index, table.round().astype(np.uint8)[None])


def fill(rng: Rng, shape: Shape) -> np.ndarray:
    return gradient(rng, shape) if rng.random() < 0.25 else flat(shape, panel_colour(rng))


def photograph(rng: Rng, stock: Stock, shape: Shape) -> np.ndarray:
    """Return a stock picture, cropped and recoloured so that a few stand in for many."""
    source = pick(rng, stock.pictures)
    crop = somewhere(rng, source, *(np.array(source.shape[:2]) * rng.uniform(0.3, 1)))
    crop = np.rot90(crop, rng.integers(4))
    if rng.random() < 0.4:
        crop = crop[..., rng.permutation(3)]
    image = cv2.resize(np.ascontiguousarray(crop), (shape[1], shape[0]))
    saturation = 0 if rng.random() < 0.2 else rng.uniform(0.5, 1.4)
    image = cv2.transform(image, np.eye(3) * saturation + (1 - saturation) / 3)
    paleness = rng.uniform(0.3, 0.85) if rng.random() < 0.2 else 0
    curve = np.linspace(0, 1, 256) ** log_uniform(rng, 0.4, 1.3) * (1 - paleness) + paleness
    return cv2.LUT(image, (curve * 255).astype(np.uint8))


def painted(rng: Rng, stock: Stock, shape: Shape, colour: np.ndarray, texture: float) -> np.ndarray:
    """Return a surface of this colour, of which the share `texture` is a picture."""
    picture = photograph(rng, stock, shape)
    return cv2.addWeighted(flat(shape, colour), 1 - texture, picture, texture, 0)


def outline(rng: Rng, shape: Shape) -> np.ndarray:
    """Return the cover of a drawn shape: an ellipse, a rounded box, a polygon or a swoosh."""
    height, width = shape[:2]
    cover = np.zeros((height, width), np.uint8)
    kind = rng.integers(4)
    if kind == 0:
        cv2.ellipse(cover, ((width / 2, height / 2), (width - 1, height - 1), 0), 255, -1)
    elif kind == 1:
        r = max(1, int(min(height, width) * rng.uniform(0.05, 0.3)))
        corners = (r, r), (width - r - 1, height - r - 1)
        cv2.rectangle(cover, *corners, 255, -1)
        cv2.rectangle(cover, *corners, 255, 2 * r)
    elif kind == 2:
        points = rng.uniform(-0.3, 1.3, (rng.integers(3, 7), 2)).clip(0, 1) * (width, height)
        cv2.fillConvexPoly(cover, cv2.convexHull(points.astype(np.int32)), 255)
    else:
        wave = 0.5 + 0.45 * np.sin(np.linspace(0, rng.uniform(1, 7), width) + rng.uniform(0, 7))
        cover[np.arange(height)[:, None] > wave * height] = 255
    return cover


def paragraph(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    leading, ragged = log_uniform(rng, 1, 1.9), pick(rng, [0.05, 0.1, 0.2, 0.9])
    cover = text_block(rng, press.face, area.shape, press.size, leading, ragged)
    blend(area, cover, ink_on(rng, ground(area)))


def headline(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    size = max(4, min(len(area) * 0.95, press.size * log_uniform(rng, 1.4, 9)))
    cover = text_block(rng, pick(rng, press.stock.faces["display"]), area.shape, size, 1.25, 0.7)
    ink = (
        photograph(rng, press.stock, area.shape)
        if rng.random() < 0.08
        else ink_on(rng, ground(area))
    )
    blend(area, cover, ink)


def picture(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    image = photograph(rng, press.stock, area.shape)
    if rng.random() < 0.75:
        area[:] = image
    elif rng.random() < 0.5:
        blend(area, outline(rng, area.shape), image)
    else:
        cutout = clouds(rng, area.shape, 6) * 0.15 + 0.4 - radial(rng, area.shape)
        blend(area, (cutout * log_uniform(rng, 600, 2e4)).clip(0, 255).astype(np.uint8), image)


def panel(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    if rng.random() < 0.15 and min(area.shape[:2]) > 40:
        # A printed drop shadow is content.
        shade = np.zeros(area.shape[:2], np.uint8)
        shade[12:-5, 12:-5] = rng.integers(40, 160)
        blend(area, cv2.blur(shade, (9, 9)), np.zeros(3))
        area = area[2:-12, 2:-12]
    if rng.random() < 0.75:
        area[:] = fill(rng, area.shape)
    else:
        blend(area, outline(rng, area.shape), fill(rng, area.shape))
    if rng.random() < 0.7:
        pick(rng, [paragraph, paragraph, headline])(press, inset(rng, area, 0.15))


def table(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    pitch = int(press.size * rng.uniform(1.4, 3.5))
    stripe, ink = panel_colour(rng), ink_on(rng, ground(area))
    if rng.random() < 0.6:
        for top in range(0, len(area), pitch * pick(rng, [2, 2, 3, 99])):
            row = area[top : top + pitch]
            row[:] = flat(row.shape, (stripe + 255) / 2 if top else stripe)
    cover = text_block(rng, press.face, area.shape, press.size, pitch / press.size, 0.2)
    ruled = rng.random() < 0.6
    for left in range(0, area.shape[1], max(8, area.shape[1] // int(rng.integers(2, 7)))):
        cover[:, max(0, left - int(press.size * 2.5)) : left + 3] = 0
        cover[:, left] = 255 * ruled
    if rng.random() < 0.8:
        cover[pitch - 1 :: pitch] = 255
    blend(area, cover, ink)


def chart(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    height, width = area.shape[:2]
    if rng.random() < 0.3:
        area[:] = flat(area.shape, (panel_colour(rng) + 400) / 2.6)
    if rng.random() < 0.5:
        step, colour = max(4, width // int(rng.integers(3, 14))), panel_colour(rng)
        for left in range(2, width, step):
            area[int(height * rng.random()) :, left : left + step * 2 // 3] = colour
            colour = panel_colour(rng) if rng.random() < 0.3 else colour
    else:
        for _ in range(rng.integers(1, 5)):
            scribble(press, area)
    area[-1:] = area[:, :1] = ink_on(rng, ground(area))


def drawing(press: Press, area: np.ndarray) -> None:
    """Scatter shapes and small pictures, like a diagram, a logo or a sheet of icons."""
    rng = press.rng
    scale = log_uniform(rng, 0.12, 0.8)
    for _ in range(int(rng.uniform(1, 2 / scale + 1))):
        part = somewhere(rng, area, *(np.array(area.shape[:2]) * scale * rng.uniform(0.5, 1.2, 2)))
        paint = (
            photograph(rng, press.stock, part.shape)
            if rng.random() < 0.3
            else fill(rng, part.shape)
        )
        blend(part, outline(rng, part.shape), paint)


def barcode(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    part = somewhere(rng, area, press.size * rng.uniform(3, 9), press.size * rng.uniform(6, 20))
    bits = rng.integers(0, 2, pick(rng, [(1, 70), (25, 25)]), np.uint8) * 255
    blend(part, cv2.resize(bits, part.shape[1::-1], interpolation=cv2.INTER_NEAREST), np.zeros(3))


def scribble(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    knots = rng.random((rng.integers(3, 12), 2)) * area.shape[1::-1]
    path = cv2.resize(knots, (2, 80), interpolation=cv2.INTER_CUBIC).astype(np.int32)
    cover = np.zeros(area.shape[:2], np.uint8)
    cv2.polylines(cover, [path], False, 255, int(rng.integers(1, 4)), cv2.LINE_AA)
    blend(area, cover, hue(rng, (0.2, 1), (0.1, 0.9)))


def stamp(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    part = somewhere(rng, area, *rng.uniform(50, 170, 2))
    shape = outline(rng, part.shape)
    inside = cv2.erode(shape, np.ones((7, 7), np.uint8), borderValue=0)
    words = text_block(rng, pick(rng, press.stock.faces["display"]), part.shape, 22, 1.2, 0.3)
    wear = (clouds(rng, part.shape, 12) * 0.2 + 0.7).clip(0, 1)
    blend(
        part,
        (((shape - inside) | (words & inside)) * wear).astype(np.uint8),
        hue(rng, (0.6, 1), (0.5, 0.9)),
    )


def highlighter(press: Press, area: np.ndarray) -> None:
    rng = press.rng
    colour = hue(rng, (0.25, 0.8), (0.95, 1))
    for _ in range(rng.integers(1, 6)):
        lines = pick(rng, [1, 1, 1, 2, 5])
        part = somewhere(
            rng, area, press.size * 1.3 * lines, area.shape[1] * rng.uniform(0.08, 0.7)
        )
        part[:] = cv2.multiply(part, flat(part.shape, colour), scale=1 / 255)
