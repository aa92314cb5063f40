"""Lines of lettering and single symbols, as tight uint8 ink covers."""

from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.generate.chance import Rng, log_uniform, pick, weighted
from training.generate.lettering import FIGURES, LATIN, Face

SIZE = 56
# The 3,755 commonest characters, which come first in GB 2312.
COMMON_CHINESE = "".join(
    bytes([row, cell]).decode("gb2312", "ignore")
    for row in range(0xB0, 0xD8)
    for cell in range(0xA1, 0xFF)
)
SYMBOL_FONT = "DejaVuSans-Bold"
GLYPHS = [*range(0x2600, 0x2668, 2), *range(0x2729, 0x274B, 2), *range(0x2798, 0x27BE, 2)]
SYMBOLS = len(GLYPHS) + 72  # the rest are drawn by chance


@cache
def _font(file: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, SIZE, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(60_000)
def _glyph(file: Path, character: str) -> np.ndarray:
    font = _font(file)
    image = Image.new("L", (max(4, round(font.getlength(character))), SIZE * 5 // 4))
    ImageDraw.Draw(image).text((0, SIZE), character, 255, font, anchor="ls")
    return np.asarray(image)


def cropped(cover: np.ndarray) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(cover)
    return cover[top : top + height, left : left + width] if width else cover


def line(rng: Rng, faces: dict[str, list[Face]]) -> np.ndarray:
    """Return a word or a line. Some run downwards."""
    chinese = rng.random() < 0.45
    fitting = [
        face
        for face in faces[weighted(rng, {"print": 4, "display": 5, "hand": 1})]
        if (len(face.alphabet) > 1000) == chinese
    ]
    face = pick(rng, fitting)
    file, alphabet = face.file, COMMON_CHINESE if chinese else face.alphabet
    if alphabet.lower() == LATIN.lower():
        alphabet = pick(rng, [LATIN, LATIN.upper(), LATIN.upper(), FIGURES]) + "   "
    count = int(log_uniform(rng, 1.7, 13) if chinese else log_uniform(rng, 2.6, 22))
    glyphs = [_glyph(file, pick(rng, alphabet)) for _ in range(count)]
    gap = int(SIZE * rng.uniform(0, 0.5)) if rng.random() < 0.3 else 0
    upright = rng.random() < (0.15 if chinese else 0.04)
    if upright:
        glyphs = [
            np.rot90(cv2.resize(glyph[SIZE // 8 : -SIZE // 8], (SIZE, SIZE))) for glyph in glyphs
        ]
    cover = np.hstack([cv2.copyMakeBorder(g, 4, 4, 0, gap, cv2.BORDER_CONSTANT) for g in glyphs])
    if rng.random() < 0.5:
        cover = cv2.dilate(cover, np.ones((rng.integers(2, 7),) * 2, np.uint8))
    return cropped(np.ascontiguousarray(np.rot90(cover, -1) if upright else cover))


@cache
def _symbol(file: Path, number: int) -> np.ndarray:
    if number < len(GLYPHS):
        return cropped(_glyph(file, chr(GLYPHS[number])))
    rng, cover = np.random.default_rng(number), np.zeros((96, 96), np.uint8)
    for ink in [255, *rng.choice([255, 255, 0], rng.integers(0, 4)).tolist()]:
        points = rng.integers(4, 92, (rng.integers(3, 8), 2), np.int32)
        if rng.random() < 0.35:
            cv2.ellipse(
                cover, ((48, 48), rng.uniform(20, 90, 2).tolist(), 0), ink, pick(rng, [-1, 9])
            )
        elif rng.random() < 0.3:
            cv2.polylines(cover, [points], False, ink, int(rng.integers(6, 16)))
        else:
            cv2.fillPoly(cover, [points], ink)
    cover[44:52, 44:52] = 255
    return cropped(np.maximum(cover, cover[:, ::-1]) if rng.random() < 0.6 else cover)


def symbol(faces: dict[str, list[Face]], number: int) -> np.ndarray:
    """Return one of `SYMBOLS` shapes: dingbats, arrows and made-up logos."""
    return _symbol(next(f.file for f in faces["print"] if f.file.stem == SYMBOL_FONT), number)


def posed(rng: Rng, cover: np.ndarray, thickness: float, turn: float) -> np.ndarray:
    """Scale a cover until its short side is `thickness`, then turn and slant it."""
    scale = thickness / min(cover.shape)
    size = np.maximum(np.array(cover.shape[::-1]) * scale * [log_uniform(rng, 0.75, 1.25), 1], 2)
    cover = cv2.resize(
        cover, size.astype(int), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    if not turn:
        return cover
    cos, sin = np.cos(turn), np.sin(turn)
    linear = np.array([[cos, -sin], [sin, cos]]) @ [[1, rng.normal(0, 0.12)], [0, 1]]
    corners = linear @ (np.array([[0, 1, 1, 0], [0, 0, 1, 1]]) * size[:, None])
    warp = np.hstack([linear, -corners.min(axis=1, keepdims=True)])
    return cropped(cv2.warpAffine(cover, warp, np.ptp(corners, axis=1).astype(int) + 2))
