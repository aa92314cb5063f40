"""Teach the guard ten examples of a new symbol, and try it on other photos."""

import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import unshade
from benchmarks.metrics import MaskScore
from benchmarks.paper.photos import lettered, sbu
from benchmarks.paper.strings import painted
from benchmarks.tables import Row
from unshade.images.picture import Picture
from unshade.teaching import LabelledPhoto, teach

# None is among the base symbols.
SYMBOLS = {"arrow": "\u2b06", "paw prints": "\U0001f43e", "house": "\U0001f3e0", "star": "\u2bc1"}
SHOTS = 10


def _stamped(scenes: Path, symbol: str) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Paint the symbol in a dark shade of the ground, as worn road paint is."""
    rng, image = np.random.default_rng(0), Image.new("L", (300, 300))
    ImageDraw.Draw(image).text(
        (40, 0), symbol, 255, ImageFont.truetype("NotoSansSymbols2-Regular.ttf", 180)
    )
    cover = np.asarray(image.crop(image.getbbox()))
    for photo, shadow in sbu(scenes):
        scale = len(photo) * rng.uniform(0.15, 0.3) / len(cover)
        sized = cv2.resize(cover, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        marked, ink = painted(rng, photo, shadow, sized, photo * rng.uniform(0.25, 0.5))
        yield marked, shadow, ink


def table(scenes: Path) -> Iterator[Row]:
    yield "Symbol", "Called shadow", "SER", "Lettering found", "Teaching took", "File"
    texts = list(lettered(scenes))[::3]
    for name, symbol in SYMBOLS.items():
        cases, started = list(_stamped(scenes, symbol)), time.monotonic()
        rectangles = (cv2.boundingRect(ink.view(np.uint8)) for _, _, ink in cases)
        taught = teach(
            LabelledPhoto(name, Picture(photo), [(name, (x, y, x + width, y + height))])
            for (photo, _, _), (x, y, width, height) in zip(cases[:SHOTS], rectangles, strict=False)
        ).guard
        seconds, figures = time.monotonic() - started, []
        for guard in True, taught:
            masks = [
                (unshade.detect(photo, guard=guard).mask, shadow, ink)
                for photo, shadow, ink in cases[SHOTS:]
            ]
            called = np.concatenate([mask[ink] for mask, _, ink in masks]).mean()
            found = np.mean(
                [
                    _share_boxed(unshade.detect(photo, guard=guard).text_boxes, ink)
                    for photo, _, ink in texts
                ]
            )
            figures.append(
                (100 * called, MaskScore.of(mask[:2] for mask in masks).ser, 100 * found)
            )
        changes = (f"{before:.1f} to {after:.1f}" for before, after in zip(*figures, strict=True))
        yield name, *changes, f"{seconds:.0f} s", f"{len(taught.to_bytes()) / 1e6:.1f} MB"


def _share_boxed(boxes: np.ndarray, ink: np.ndarray) -> float:
    outside = ink.copy()
    for left, top, right, bottom in boxes:
        outside[top:bottom, left:right] = False
    return 1 - outside.sum() / max(1, ink.sum())
