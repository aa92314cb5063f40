"""Pages and shadows with known answers. They share no code with the training generator."""

import io

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

SENTENCES = [
    "The harbour office opens at seven and closes when the last ferry is in.",
    "Tickets bought on board cost more than those bought at the window.",
    "Bicycles travel free, but must be left on the lower deck with the cars.",
    "In rough weather the morning crossing may leave without further notice.",
    "Children under twelve should stay with an adult during the whole journey.",
]
PAPER = (232, 229, 222)


def page(size=(750, 1000), paper=PAPER, ink=(25, 25, 30), type_size=None, lines=26):
    width, height = size
    image = Image.new("RGB", size, paper) if isinstance(paper, tuple) else Image.fromarray(paper)
    font = ImageFont.load_default(type_size or max(1, width / 42))
    draw = ImageDraw.Draw(image)
    for line in range(lines):
        draw.text((width * 0.08, height * (0.08 + line / 31)), SENTENCES[line % 5], ink, font)
    return np.array(image)


def shadow_cover(shape, softness=0.008):
    """Return the cover, 0 to 1, of an arm's shadow that comes in from the lower right."""
    height, width = shape[:2]
    cover = np.zeros((height, width), np.float32)
    cv2.ellipse(cover, ((width * 0.8, height * 0.75), (width * 1.1, height * 0.45), 40), 1, -1)
    return cv2.GaussianBlur(cover, (0, 0), max(0.3, softness * width))


def photograph(content, depth=0.55, softness=0.008, noise=1.5):
    light = 1 - depth * shadow_cover(content.shape, softness)
    grain = np.random.default_rng(0).normal(0, noise, (*light.shape, 1))
    return np.rint(content * light[..., None] + grain).clip(0, 255).astype(np.uint8)


def shadowed(size=(375, 500)):
    return photograph(page(size))


def landscape(size):
    """Return something like a printed photo: smooth colour with texture on it."""
    rng = np.random.default_rng(4)
    layers = (
        cv2.resize(
            rng.normal(0, 60 / cells**0.5, (cells, cells, 3)), size, interpolation=cv2.INTER_CUBIC
        )
        for cells in (3, 9, 40)
    )
    return (sum(layers) + np.array([110, 130, 120])).clip(0, 255).astype(np.uint8)


def unevenness(image):
    """Return how much darker the shadow's paper is than lit paper, for a photo from `shadowed`."""
    grey = np.asarray(image, float)
    grey = grey[..., :3].mean(axis=2) if grey.ndim == 3 else grey
    cover = shadow_cover(grey.shape)
    return abs(1 - np.median(grey[cover > 0.99]) / np.median(grey[cover < 0.01]))


def psnr(result, truth):
    return 10 * np.log10(255**2 / max(np.mean((result.astype(float) - truth) ** 2), 1e-10))


def lab(image):
    return cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def encoded(image, format, **settings):
    buffer = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        buffer, format, **settings
    )
    return buffer.getvalue()


def opened(data):
    return Image.open(io.BytesIO(data))
