"""Put a page in front of a camera, a scanner or a screen grab, and record the light on it."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from training.generate import blocks, shadows
from training.generate.blocks import Stock
from training.generate.chance import (
    CORNERS,
    Rng,
    Shape,
    clouds,
    hue,
    log_uniform,
    pick,
    tint,
    turned,
    weighted,
)
from unshade.light.shrink import halved

DEEPEST = -2.8  # log light; a darker shadow leaves nothing in an 8-bit photo


@dataclass(frozen=True)
class Sample:
    photo: np.ndarray  # HxWx3 uint8 RGB
    content: np.ndarray  # HxWx3 uint8 RGB: the same view before light and camera
    light: np.ndarray  # HxWx3 float32 log light, 0 where the page is best lit
    shadow: np.ndarray  # HxW float32, 1 inside cast shadows
    on_page: np.ndarray  # HxW uint8, 255 on the page and 0 on the desk


def _desk(rng: Rng, stock: Stock, shape: Shape) -> np.ndarray:
    colour = hue(rng, (0, pick(rng, [0.15, 0.7])), (0.03, 0.9))
    return blocks.painted(rng, stock, shape, colour, pick(rng, [0.05, 0.25, 0.6, 1.0]))


def _view(rng: Rng, page: Shape, shape: Shape, handheld: bool) -> np.ndarray:
    """Choose the four points of the page's plane that the photo's corners see."""
    size = np.array(page[1::-1], float)
    framing = weighted(
        rng,
        {
            "whole": 3 if handheld else 7,
            "close": 4 if handheld else 2.5,
            "desk": 3 if handheld else 0.3,
        },
    )
    span = size * rng.uniform(0.94, 1) if framing == "whole" else size
    if framing == "close":
        span = np.array(shape[1::-1]) * (size / shape[1::-1]).min() * rng.uniform(0.35, 0.95)
    elif framing == "desk":
        span = size * rng.uniform(0.95, 1.4, 2)
    points = (CORNERS - 0.5) * span
    if handheld and (framing != "whole" or rng.random() < 0.5):
        turn = (
            rng.uniform(-0.8, 0.8)
            if framing == "close" and rng.random() < 0.2
            else rng.normal(0, 0.04)
        )
        points = turned(points, turn)
        points += rng.normal(0, 0.025, (4, 2)) * span
    elif rng.random() < 0.2:
        points += points[:, ::-1] * [1, -1] * rng.normal(0, 0.008)
    return points + size / 2 + rng.uniform(-0.5, 0.5, 2) * np.abs(size - span) * 0.9


def frame(
    rng: Rng, stock: Stock, page: np.ndarray, shape: Shape, handheld: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return a view of the page, and where in that view the page is."""
    height, width = shape[:2]
    sideways = (page.shape[0] > page.shape[1]) != (height > width)
    seen = _view(rng, page.shape, (width, height) if sideways else shape, handheld)
    seen = np.roll(seen, sideways + 2 * (rng.random() < 0.15), axis=0)
    if np.linalg.norm(seen[0] - seen[1]) > width * rng.uniform(1.5, 2.6):
        page = halved(page)
        seen = seen / 2
    corners = (CORNERS * (width, height)).astype(np.float32)
    warp = cv2.getPerspectiveTransform(seen.astype(np.float32), corners)
    view = cv2.warpPerspective(page, warp, (width, height), borderMode=cv2.BORDER_REPLICATE)
    on_page = cv2.warpPerspective(np.full(page.shape[:2], 255, np.uint8), warp, (width, height))
    if on_page.mean() < 252:
        blocks.blend(view, ~on_page, _desk(rng, stock, shape))
    if handheld and rng.random() < 0.06:
        # A thumb holds the page.
        thumb = np.zeros_like(on_page)
        tip = (
            (pick(rng, [0, width]), height * rng.random()),
            (width * rng.uniform(0.2, 0.5), height * 0.13),
        )
        cv2.ellipse(thumb, (*tip, rng.uniform(-50, 50)), 255, -1)
        blocks.blend(
            view, cv2.blur(thumb, (3, 3)), np.array([235, 170, 140]) * rng.uniform(0.35, 1)
        )
        on_page &= ~thumb
    return view, on_page


def _light(
    rng: Rng, on_page: np.ndarray, handheld: bool, shadow_count: int
) -> tuple[np.ndarray, np.ndarray]:
    shape = on_page.shape
    light, shadow = np.zeros((*shape, 3), np.float32), np.zeros(shape, np.float32)
    if handheld and rng.random() < 0.97:
        light += shadows.room_light(rng, shape)
        if rng.random() < 0.25:
            light += shadows.coloured(shadows.folds(rng, shape), np.exp(tint(rng, 0.1)))
    for index in range(shadow_count):
        cast, cover = shadows.cast_shadow(rng, shape, plain=not handheld and rng.random() < 0.6)
        light += cast * (0.5 if index else 1)
        shadow = np.maximum(shadow, cover)
    colours = light[::6, ::6][on_page[::6, ::6] > 0]
    best_lit = colours[np.argsort(colours.sum(axis=1))[-max(1, len(colours) // 25) :]]
    light = cv2.subtract(light, (*best_lit.mean(axis=0).tolist(), 0))
    return np.maximum(light, DEEPEST), shadow


def expose(rng: Rng, content: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Return the float photo of `content` under `light`, through a tone curve, with flare."""
    black = log_uniform(rng, 0.02, 0.3)
    curve = np.log(np.linspace(0, 1, 256) ** log_uniform(rng, 0.75, 1.6) * (1 - black) + black)
    log_content = cv2.LUT(content, curve.astype(np.float32))
    # A tone curve is no pure gamma, so ink in shadow has more, or less, contrast than lit ink.
    contrast = 1 - np.maximum(light, -1.5) * rng.uniform(-0.2, 0.45)
    white = np.exp(tint(rng, pick(rng, [0.02, 0.05, 0.14])))
    white *= rng.triangular(95, 230, 255) / white.max()
    return cv2.transform(cv2.exp(log_content * contrast + light), np.diag(white))


@cache
def _noise_sheet(shape: Shape) -> np.ndarray:
    """Return noise to cut from, since drawing it afresh would cost more than the whole photo."""
    rng = np.random.default_rng(0)
    size = (shape[0] + 64, shape[1] + 64)
    colour = cv2.GaussianBlur(rng.standard_normal((*size, 3), np.float32), (0, 0), 1.2)
    return rng.standard_normal((*size, 1), np.float32) + colour * 2


def develop(rng: Rng, photo: np.ndarray, noisy: bool) -> np.ndarray:
    """Blur or sharpen a float photo, and store it. A few come out grey."""
    if rng.random() < (0.6 if noisy else 0.25):
        soft = cv2.GaussianBlur(photo, (0, 0), rng.uniform(0.5, 1.2))
        sharpness = rng.uniform(-1, 0.7 if noisy else 0)
        photo = cv2.addWeighted(photo, 1 + sharpness, soft, -sharpness, 0)
    stored = store(rng, photo, noisy)
    if rng.random() < 0.05:
        stored = cv2.cvtColor(cv2.cvtColor(stored, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return stored


def store(rng: Rng, photo: np.ndarray, noisy: bool) -> np.ndarray:
    """Add noise to a float photo, and store it in 8 bits, often as a JPEG."""
    if noisy:
        noise = blocks.somewhere(rng, _noise_sheet(photo.shape), *photo.shape[:2])
        photo = cv2.scaleAdd(noise, log_uniform(rng, 0.17, 2.5), photo)
    stored = cv2.convertScaleAbs(np.maximum(photo, 0))
    if rng.random() < 0.3:
        _, jpeg = cv2.imencode(
            ".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 98))]
        )
        stored = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return stored


def capture(rng: Rng, stock: Stock, page: np.ndarray, shape: Shape, on_screen: bool) -> Sample:
    """Photograph, scan or export a page at `shape`.

    Scans and exports have no shading, so a gradient on them is print. Some get a cast shadow all
    the same, so that a lack of noise is never enough to rule one out.
    """
    handheld = rng.random() < (0.15 if on_screen else 0.72)
    scanned = not handheld and rng.random() < (0.06 if on_screen else 0.35)
    content, on_page = frame(rng, stock, page, shape, handheld)
    if rng.random() < 0.5:
        content = np.ascontiguousarray(content[..., ::-1])
    counts = {0: 1.6, 1: 6, 2: 2.4} if handheld else {0: 12 if on_screen else 4.5, 1: 5, 2: 0.4}
    light, shadow = _light(rng, on_page, handheld, weighted(rng, counts))
    if handheld:
        if rng.random() < 0.12:
            light = np.minimum(light + rng.uniform(0, 0.12), 0)  # the best-lit paper has clipped
        photo = expose(rng, content, light)
    else:
        photo = cv2.exp(light) * content
        if scanned:
            stains = clouds(rng, shape, int(rng.integers(6, 40)))[..., None] * rng.uniform(0, 0.008)
            photo = photo * (stains + rng.uniform(0.8, 0.96)) + rng.uniform(0, 10)
    photo = develop(rng, photo, noisy=handheld or (scanned and rng.random() < 0.7))
    if np.array_equal(photo[::8, ::8, 0], photo[::8, ::8, 2]):
        light = shadows.coloured(cv2.cvtColor(light, cv2.COLOR_RGB2GRAY), np.ones(3))
    return Sample(photo, content, light, shadow, on_page)
