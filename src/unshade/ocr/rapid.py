"""Recognise with RapidOCR, using only the models inside its wheel."""

import os
import threading
from functools import cache
from typing import Any

import cv2
import numpy as np

from unshade.errors import UnshadeError
from unshade.light.runtime import thread_count
from unshade.ocr.installing import optional_module
from unshade.ocr.order import reading_order
from unshade.ocr.reading import Line, Rows

LANGUAGES = ("eng", "chi_sim", "chi_tra", "en", "ch")  # Tesseract's names, and RapidOCR's

_loading = threading.Lock()


def check(lang: str | None) -> None:
    optional_module("rapidocr")
    if lang and not set(lang.split("+")) <= set(LANGUAGES):
        raise UnshadeError(
            f"RapidOCR has one model, for Chinese and English: for {lang!r} use --engine tesseract"
        )


@cache
def _engine(threads: int, process: int) -> Any:
    return optional_module("rapidocr").RapidOCR(
        params={
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
        }
    )


def recognise(pixels: np.ndarray, lang: str | None) -> Rows:
    with _loading:
        engine = _engine(thread_count(), os.getpid())
    found = engine(
        cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR if pixels.ndim == 3 else cv2.COLOR_GRAY2BGR)
    )
    if found.txts is None:
        return []
    return reading_order(list(map(Line.found, found.txts, found.scores, found.boxes)))
