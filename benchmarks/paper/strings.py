"""Lettering to paste on masks and paint on photos. It shares no code with the training data."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.folders import load

# No model was trained on the Latin fonts.
LATIN_FONTS = [
    "NotoSans-Bold.ttf",
    "NimbusSans-Regular.otf",
    "URWBookman-Demi.otf",
    "URWGothic-Demi.otf",
]
CHINESE_FONTS = ["NotoSansCJK-Bold.ttc", "NotoSerifCJK-Bold.ttc", "NotoSansCJK-Regular.ttc"]
WORDS = [
    *("EXIT", "Parking", "NO", "ENTRY", "Bakery", "24", "HOURS", "Hotel", "SALE", "Library"),
    *("Platform", "9", "OPEN", "Museum", "STOP", "Garden"),
]
CHARACTERS = "安全出口禁止停车图书馆银行医院学校中心广场欢迎光临东南西北路餐厅公园服务办理"
SCALES = (0.5, 1, 2, 3)


def rendered(rng: np.random.Generator, height: int, chinese: bool) -> np.ndarray:
    """Return a few words as a uint8 cover, `height` px tall."""
    fonts = CHINESE_FONTS if chinese else LATIN_FONTS
    font = ImageFont.truetype(str(rng.choice(fonts)), 2 * height)
    text = (
        "".join(rng.choice(list(CHARACTERS), rng.integers(2, 9)))
        if chinese
        else " ".join(rng.choice(WORDS, rng.integers(1, 4)))
    )
    left, top, right, bottom = font.getbbox(text)
    image = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(image).text((-left, -top), text, 255, font)
    return np.asarray(
        image.resize((image.width * height // image.height, height), Image.Resampling.BOX)
    )


def real_strings(folder: Path) -> list[np.ndarray]:
    """Return SCSD's strings, binarised."""
    greys = (cv2.cvtColor(load(file), cv2.COLOR_RGB2GRAY) for file in sorted(folder.iterdir()))
    covers = (cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[1] for grey in greys)
    return [cover if cover.mean() < 128 else ~cover for cover in covers]


def placed(rng: np.random.Generator, cover: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Put a cover anywhere on an empty image, cutting what is too large for it."""
    cover, whole = cover[: shape[0], : shape[1]], np.zeros(shape[:2], np.uint8)
    top, left = rng.integers(np.subtract(shape[:2], cover.shape) + 1)
    whole[top : top + cover.shape[0], left : left + cover.shape[1]] = cover
    return whole


def pasted(
    rng: np.random.Generator, shape: tuple[int, ...], real: Sequence[np.ndarray]
) -> np.ndarray:
    """Return one to three strings, thickened and scaled as in the paper, as a boolean image."""
    text = np.zeros(shape[:2], bool)
    for _ in range(rng.integers(1, 4)):
        cover = (
            real[rng.integers(len(real))]
            if rng.random() < 0.5
            else rendered(rng, 28, rng.random() < 0.5)
        )
        scale = rng.choice(SCALES) * max(shape) / 448
        cover = cv2.resize(cv2.dilate(cover, np.ones((2, 2), np.uint8)), None, fx=scale, fy=scale)
        text |= placed(rng, cover, shape) > 127
    return text


def painted(
    rng: np.random.Generator,
    photo: np.ndarray,
    shadow: np.ndarray,
    cover: np.ndarray,
    ink: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Paint a cover where it meets the least shadow. Return the photo, and its solid lit pixels."""
    whole = min(
        (placed(rng, cover, shadow.shape) for _ in range(12)), key=lambda c: c[shadow].sum()
    )
    share = whole[..., None] / 255 * ~shadow[..., None]
    return np.rint(photo * (1 - share) + ink * share).astype(np.uint8), (whole > 200) & ~shadow
