"""Scores for pictures, for masks and for recognised text."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import ClassVar

import numpy as np

from unshade.ocr.tesseract import run_on

BEST_PSNR = 99.0  # stands for identical pixels


def psnr(result: np.ndarray, truth: np.ndarray) -> float:
    error = np.mean(np.square(result.astype(np.float32) - truth), dtype=np.float64)
    return min(BEST_PSNR, float(10 * np.log10(255**2 / max(error, 1e-12))))


def exposure_matched_psnr(result: np.ndarray, truth: np.ndarray) -> float:
    """Return the PSNR after fitting one gain a channel: a pair's photos differ in exposure."""
    values = result.astype(np.float64)
    gain = (values * truth).sum(axis=(0, 1)) / (values * values).sum(axis=(0, 1))
    return psnr(np.clip(values * gain, 0, 255), truth)


@dataclass(frozen=True)
class MaskScore:
    """Percentages of all the pixels of a set of masks, taken together."""

    HEADER: ClassVar = ("SER", "NER", "BER", "ACC")

    ser: float  # shadow missed
    ner: float  # lit, but called shadow
    ber: float  # the mean of those two
    acc: float  # right

    @staticmethod
    def count(found: np.ndarray, true: np.ndarray | bool) -> np.ndarray:
        return np.bincount((found + 2 * true).ravel(), minlength=4)

    @classmethod
    def from_counts(cls, counts: np.ndarray) -> "MaskScore":
        lit, invented, missed, shadow = counts.tolist()
        ser, ner = 100 * missed / max(1, missed + shadow), 100 * invented / max(1, invented + lit)
        return cls(ser, ner, (ser + ner) / 2, 100 * (lit + shadow) / counts.sum())

    @classmethod
    def of(cls, found_and_true: Iterable[tuple[np.ndarray, np.ndarray]]) -> "MaskScore":
        return cls.from_counts(sum(cls.count(*pair) for pair in found_and_true))

    def row(self) -> tuple[str, ...]:
        return tuple(f"{value:.2f}" for value in astuple(self))


def tesseract(photo: np.ndarray) -> str:
    return run_on([photo], "--psm", "6")


def words_missed(read: str, truth: str) -> float:
    """Return the percentage of the true words that were not read, ignoring order and case."""
    found, wanted = (Counter(re.findall(r"[a-z0-9]+", text.lower())) for text in (read, truth))
    return 100 * (wanted - found).total() / wanted.total()
