"""Nonsense text in real fonts, as ink coverage.

Drawing glyphs is slow, so each font draws one long strip of words, and lines are cut from it.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from training.generate.chance import Rng, Shape, pick


def _span(first: int, last: int) -> str:
    return "".join(map(chr, range(first, last + 1)))


LATIN = "eeeeetttaaaooiiinnnssshhrrddllcumwfgypbvkETAS"
FIGURES = "ABCDEGHKLMNOPRSTU0123456789012345$.*-"
CHINESE = _span(0x4E00, 0x7FFF)

# Style -> (font file pattern, alphabet). training/fonts.txt lists the Debian packages.
STYLES = {
    "print": [
        ("LiberationS*.ttf", LATIN),
        ("NimbusRoman-*.otf", LATIN),
        ("P052-*.otf", LATIN),
        ("C059-*.otf", LATIN),
        ("DejaVuS[ae][nr][si]*-Bold.ttf", LATIN),
        ("Roboto-[LRM]*[tr].ttf", LATIN),
        ("NotoSerif-[RB]*.ttf", _span(0x430, 0x44F)),
        ("NotoS*CJK-*.ttc", CHINESE),
        ("NotoS*CJK-Regular.ttc", CHINESE[:2000] + _span(0x3041, 0x3093) * 30),
        ("NotoS*CJK-Regular.ttc", _span(0xAC00, 0xC000)),
        ("NotoNaskhArabic-*.ttf", _span(0x627, 0x63A) + _span(0x641, 0x64A)),
        ("NotoSansDevanagari-*.ttf", _span(0x915, 0x939)),
        ("NotoSansThai-Regular.ttf", _span(0xE01, 0xE2E)),
        ("NotoSansHebrew-Regular.ttf", _span(0x5D0, 0x5EA)),
    ],
    "display": [
        ("LiberationS*-Bold.ttf", LATIN),
        ("LiberationS*-Bold.ttf", LATIN.upper()),
        ("Roboto-Black.ttf", LATIN.upper()),
        ("LeagueSpartan-*Bold.otf", LATIN),
        ("lobster.otf", LATIN),
        ("NotoS*CJK-*.ttc", CHINESE),
    ],
    "till": [
        ("LiberationMono-*.ttf", FIGURES),
        ("DotGothic16-Regular.ttf", FIGURES),
        ("OCRB.otf", FIGURES),
    ],
    "hand": [
        ("dkg*.ttf", LATIN),
        ("Breip.ttf", LATIN),
        ("DancingScript-*.otf", LATIN),
        ("Humor-Sans.ttf", LATIN),
        ("Kristi.ttf", LATIN),
        ("Rufscript*.ttf", LATIN),
        ("LXGWWenKai-[LR]*.ttf", CHINESE),
    ],
}
STRIP_HEIGHTS = (10, 20, 40, 80)


@dataclass(frozen=True)
class Face:
    file: Path
    alphabet: str


def find_faces(folder: Path) -> dict[str, list[Face]]:
    """Find every style's fonts under `folder`."""
    faces: dict[str, list[Face]] = {style: [] for style in STYLES}
    for style, wanted in STYLES.items():
        for pattern, alphabet in wanted:
            files = sorted(folder.rglob(pattern))
            if not files:
                raise FileNotFoundError(f"no font {pattern} under {folder}: see docs/training.md")
            faces[style] += [Face(file, alphabet) for file in files]
    return faces


@cache
def _strip(face: Face, height: int) -> np.ndarray:
    tallest = STRIP_HEIGHTS[-1]
    if height < tallest:
        scale = height / tallest
        return cv2.resize(
            _strip(face, tallest), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
        )
    rng = np.random.default_rng(list(face.file.name.encode()))
    longest = 30 if len(face.alphabet) > 1000 else 10
    words = [
        "".join(pick(rng, face.alphabet) for _ in range(rng.integers(1, longest)))
        for _ in range(1200 // longest)
    ]
    font = ImageFont.truetype(face.file, tallest * 0.92)
    text = " ".join(words)
    strip = Image.new("L", (int(font.getlength(text)), tallest))
    ImageDraw.Draw(strip).text((0, tallest * 0.78), text, fill=255, font=font, anchor="ls")
    return np.asarray(strip)


def text_block(
    rng: Rng, face: Face, shape: Shape, size: float, leading: float, ragged: float
) -> np.ndarray:
    """Fill `shape` with lines `size` px tall, `leading` sizes apart; `ragged` of them are short."""
    height = next((height for height in STRIP_HEIGHTS if height >= size), STRIP_HEIGHTS[-1])
    strip = _strip(face, height)
    block = np.zeros([max(1, round(side * height / size)) for side in shape[:2]], np.uint8)
    centred = ragged > 0.5 and rng.random() < 0.3
    for top in np.arange(0, len(block) - height + 1, height * leading).astype(int):
        length = min(block.shape[1], strip.shape[1] - 1)
        if rng.random() < ragged:
            length = int(length * rng.uniform(0.15, 1))
        if top == 0 or rng.random() > 0.07:
            start = rng.integers(strip.shape[1] - length)
            left = (block.shape[1] - length) // 2 if centred else 0
            block[top : top + height, left : left + length] = strip[:, start : start + length]
    return cv2.resize(block, (shape[1], shape[0]))
