"""Recognise with RapidOCR, using only the models inside its wheel.

Its detector and recogniser are called one by one. Its own pipeline turns good lines upside down,
reads small type from a shrunken copy, and fails on long strips.
"""

from collections import Counter
from typing import Any, Literal

import cv2
import numpy as np

from unshade.errors import UnshadeError
from unshade.light.threads import loaded_once, thread_count
from unshade.ocr.installing import optional_module, require
from unshade.ocr.order import reading_order
from unshade.ocr.reading import Line, Rows

LANGUAGES = ("eng", "chi_sim", "chi_tra", "en", "ch")  # Tesseract's names, and RapidOCR's

DETECTED_PIXELS = (736 * 736, 2000 * 1500)  # the range that RapidOCR works in by itself
MOST_ENLARGED = 2
STRIDE = 32  # of the detector
LINE_HEIGHT = 48  # pixels; what the recogniser reads
NARROWEST_LINE = 0.4  # width over height; anything narrower is on its side
# Confidences.
LEGIBLE = 0.5
SURE = 0.9
FLAWLESS = 0.99
TURNING_MARGIN = 0.15  # by which a line must read better, to be turned from the rest of its page


def check(lang: str | None) -> None:
    require("rapidocr")
    if lang and not set(lang.split("+")) <= set(LANGUAGES):
        raise UnshadeError(
            f"RapidOCR is for Chinese and English: for {lang!r} pass --engine tesseract"
        )


@loaded_once
def _engine(step: str, threads: int) -> Any:
    steps = {f"Global.use_{name}": name == step for name in ("det", "cls", "rec")}
    settings = {
        "Global.log_level": "critical",
        "Global.use_preprocess_img": False,
        "Global.use_vertical_padding": False,
        "Det.limit_side_len": STRIDE,
        "Det.max_candidates": 100_000,  # by default, lines past the thousandth are dropped
        "EngineConfig.onnxruntime.intra_op_num_threads": threads,
    }
    return optional_module("rapidocr").RapidOCR(params=steps | settings)


def _run(step: Literal["det", "rec"], pixels: np.ndarray) -> Any:
    engine = _engine(step, thread_count())
    return engine(
        cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if pixels.ndim == 3 else cv2.COLOR_GRAY2BGR)
    )


def _scaled(pixels: np.ndarray, scale: float) -> np.ndarray:
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)


def _detect(pixels: np.ndarray, most_enlarged: float) -> np.ndarray:
    """Return Nx4x2 corners, clockwise from each box's top left."""
    size = np.array(pixels.shape[1::-1])
    area = np.maximum(size, 4 * STRIDE).prod()  # a strip is padded, and costs as much as that
    small = _scaled(pixels, min((np.clip(area, *DETECTED_PIXELS) / area) ** 0.5, most_enlarged))
    inner = np.array(small.shape[1::-1])
    # Text that touches the edge is missed without a margin.
    (left, top), (right, bottom) = (STRIDE, STRIDE), STRIDE + -inner % STRIDE
    paper = np.median(small[::4, ::4], axis=(0, 1)).tolist()
    padded = cv2.copyMakeBorder(small, top, bottom, left, right, cv2.BORDER_CONSTANT, value=paper)
    boxes = _run("det", padded).boxes
    return np.empty((0, 4, 2)) if boxes is None else (boxes - STRIDE) * (size / inner)


def _sides(corners: np.ndarray) -> np.ndarray:
    return np.maximum(np.linalg.norm(corners[[1, 3]] - corners[0], axis=1), 1)


def _read_line(pixels: np.ndarray, corners: np.ndarray) -> Line:
    width, height = np.rint(_sides(corners)).astype(int).tolist()
    level = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    strip = cv2.warpPerspective(
        pixels,
        cv2.getPerspectiveTransform(corners.astype(np.float32), level),
        (width, height),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    found = _run("rec", _scaled(strip, LINE_HEIGHT / height))
    return Line.found(found.txts[0], found.scores[0], corners.clip(0, pixels.shape[1::-1]))


def _read_best(photo: np.ndarray, cleaned: np.ndarray, corners: np.ndarray) -> Line:
    """The recogniser copes with most shadow, and better than with a trace of its edge."""
    line = _read_line(photo, corners)
    if line.confidence >= FLAWLESS or cleaned is photo:
        return line
    return max(line, _read_line(cleaned, corners), key=lambda line: line.confidence)


def _read_either_way(
    photo: np.ndarray, cleaned: np.ndarray, box: np.ndarray, votes: Counter[int]
) -> Line:
    """Read a box the way that its page runs and, in doubt, the next likeliest way."""
    turned = {turns: np.roll(box, -turns, axis=0) for turns in range(4)}
    possible = [turns for turns in turned if np.divide(*_sides(turned[turns])) >= NARROWEST_LINE]
    way, other, *_ = sorted(possible, key=lambda turns: -votes[turns])
    line = _read_best(photo, cleaned, turned[way])
    if line.confidence < SURE:
        second = _read_line(cleaned, turned[other])
        if second.confidence > line.confidence + (TURNING_MARGIN if votes[way] else 0):
            way, line = other, second
    if line.confidence >= SURE:
        votes[way] += len(line.text)
    return line


def recognise(
    photo: np.ndarray, cleaned: np.ndarray, lang: str | None, most_enlarged: float = MOST_ENLARGED
) -> Rows:
    votes: Counter[int] = Counter()  # characters read after each number of quarter turns
    # Long lines go first, since they leave no doubt about which way is up.
    boxes = sorted(
        _detect(cleaned, most_enlarged), key=lambda box: _sides(box).min() / _sides(box).max()
    )
    lines = [_read_either_way(photo, cleaned, box, votes) for box in boxes]
    return reading_order([line for line in lines if line.text and line.confidence >= LEGIBLE])
