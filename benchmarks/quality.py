"""Quality on real photos."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.metrics import exposure_matched_psnr, psnr, tesseract, words_missed
from benchmarks.peers import Method


def load(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))


def _namesake(folder: Path, path: Path) -> Path:
    return next(folder.glob(f"{path.stem}.*"))


def pair_scores(pages: Path, method: Method) -> dict[str, float]:
    """Return the mean PSNR of each set of pairs; a file's prefix names its set."""
    scores = defaultdict(list)
    for path in sorted((pages / "pairs/input").iterdir()):
        truth = load(_namesake(pages / "pairs/target", path))
        scores[path.stem.split("_")[0]].append(exposure_matched_psnr(method(load(path)), truth))
    return {name: float(np.mean(values)) for name, values in scores.items()}


def clean_scores(pages: Path, method: Method) -> list[float]:
    """Return the PSNR of each shadow-free page against itself."""
    return [psnr(method(page), page) for page in map(load, sorted((pages / "clean").iterdir()))]


def ocr_score(pages: Path, method: Method) -> float:
    """Return the mean percentage of words that Tesseract misses on a photo."""

    def score(truth: Path) -> float:
        photo = load(_namesake(pages / "osr/input", truth))
        return words_missed(tesseract(method(photo)), truth.read_text(encoding="utf-8"))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return float(np.mean(list(pool.map(score, sorted((pages / "osr/text").iterdir())))))


def quality(pages: Path, methods: Mapping[str, Method]) -> Iterator[tuple[str, ...]]:
    yield "Method", "Pairs, PSNR", "By set", "Clean pages, median / worst PSNR", "Words missed"
    for name, method in methods.items():
        pairs, clean = pair_scores(pages, method), clean_scores(pages, method)
        yield (
            name,
            f"{np.mean(list(pairs.values())):.2f}",
            ", ".join(f"{prefix} {score:.1f}" for prefix, score in pairs.items()),
            f"{np.median(clean):.1f} / {min(clean):.1f}",
            f"{ocr_score(pages, method):.2f}%",
        )
