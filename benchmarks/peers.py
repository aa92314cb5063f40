"""The filters that people use today. Each takes and returns an HxWx3 uint8 RGB array."""

import ctypes
import ctypes.util
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from ctypes import POINTER, byref, c_int, c_uint8, c_void_p
from functools import cache
from pathlib import Path

import cv2
import numpy as np

Method = Callable[[np.ndarray], np.ndarray]


@cache
def _leptonica() -> ctypes.CDLL:
    name = ctypes.util.find_library("lept") or ctypes.util.find_library("leptonica")
    if not name:
        raise FileNotFoundError("Leptonica is not installed: see docs/benchmarks.md")
    library = ctypes.CDLL(name)
    for function, result, arguments in [
        (library.pixCreate, c_void_p, [c_int] * 3),
        (library.pixGetData, POINTER(c_uint8), [c_void_p]),
        (library.pixBackgroundNormMorph, c_void_p, [c_void_p] * 2 + [c_int] * 3),
        (library.pixBackgroundNormSimple, c_void_p, [c_void_p] * 3),
    ]:
        function.restype, function.argtypes = result, arguments
    return library


@contextmanager
def _owned(pix: int) -> Iterator[int]:
    try:
        yield pix
    finally:
        _leptonica().pixDestroy(byref(c_void_p(pix)))


def _rgb_view(pix: int, shape: tuple[int, ...]) -> np.ndarray:
    words = np.ctypeslib.as_array(_leptonica().pixGetData(pix), (*shape[:2], 4))
    return words[..., :0:-1]  # a little-endian word holds A, B, G, R


@contextmanager
def leptonica_image(photo: np.ndarray) -> Iterator[int]:
    """Copy a photo into Leptonica's own layout, which timings leave out."""
    with _owned(_leptonica().pixCreate(photo.shape[1], photo.shape[0], 32)) as pix:
        _rgb_view(pix, photo.shape)[:] = photo
        yield pix


def leptonica_morph(pix: int) -> AbstractContextManager[int]:
    return _owned(_leptonica().pixBackgroundNormMorph(pix, None, 4, 5, 200))


def leptonica_simple(pix: int) -> AbstractContextManager[int]:
    return _owned(_leptonica().pixBackgroundNormSimple(pix, None, None))


def leptonica(photo: np.ndarray) -> np.ndarray:
    with leptonica_image(photo) as pix, leptonica_morph(pix) as result:
        return _rgb_view(result, photo.shape).copy()


def dilate_and_median(photo: np.ndarray) -> np.ndarray:
    paper = cv2.medianBlur(cv2.dilate(photo, np.ones((7, 7), np.uint8)), 21)
    return cv2.divide(photo, paper, scale=255)


def shrink_and_close(photo: np.ndarray) -> np.ndarray:
    scale = 512 / max(photo.shape[:2])
    small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))
    paper = cv2.resize(cv2.morphologyEx(small, cv2.MORPH_CLOSE, disc), photo.shape[1::-1])
    return cv2.divide(photo, paper, scale=255)


def imagemagick_command(source: Path, target: Path) -> list[str]:
    paper = ["(", "+clone", "-morphology", "Close", "Disk:6", "-blur", "0x3", ")"]
    return ["convert", str(source), *paper, "-compose", "Divide_Src", "-composite", str(target)]


PEERS: dict[str, Method] = {
    "Leptonica": leptonica,
    "OpenCV dilate and median": dilate_and_median,
    "Shrink and close": shrink_and_close,
}
