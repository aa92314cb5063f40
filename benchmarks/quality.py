"""Quality on real photos."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

import unshade
from benchmarks.folders import load
from benchmarks.metrics import MaskScore, exposure_matched_psnr, psnr, tesseract, words_missed
from benchmarks.peers import Method
from benchmarks.scenes import detection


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


def darkened(pages: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each colour page under four blurred OSR masks, 35 to 70% deep, and as it was."""
    rng, masks = np.random.default_rng(0), sorted((pages / "osr/mask").iterdir())
    for page in map(load, sorted((pages / "clean").iterdir())):
        if (np.ptp(page[::4, ::4], axis=2) > 30).mean() > 0.002:
            for depth in np.linspace(0.35, 0.7, 4):
                mask = cv2.resize(load(rng.choice(masks))[..., 0], page.shape[1::-1])
                cover = cv2.GaussianBlur(
                    mask / np.float32(255), (0, 0), max(mask.shape) * rng.uniform(0.003, 0.015)
                )
                yield np.rint(page * (1 - depth * cover[..., None])).astype(np.uint8), page


def colour_score(pages: Path, method: Method) -> float:
    return float(
        np.mean([exposure_matched_psnr(method(dark), page) for dark, page in darkened(pages)])
    )


def ocr_score(pages: Path, method: Method) -> float:
    """Return the mean percentage of words that Tesseract misses on a photo."""

    def score(truth: Path) -> float:
        photo = load(_namesake(pages / "osr/input", truth))
        return words_missed(tesseract(method(photo)), truth.read_text(encoding="utf-8"))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return float(np.mean(list(pool.map(score, sorted((pages / "osr/text").iterdir())))))


def quality(pages: Path, methods: Mapping[str, Method]) -> Iterator[tuple[str, ...]]:
    yield (
        "Method",
        "Pairs, PSNR",
        "By set",
        "Colour pages, PSNR",
        "Clean pages, median / worst PSNR",
        "Words missed",
    )
    for name, method in methods.items():
        pairs, clean = pair_scores(pages, method), clean_scores(pages, method)
        yield (
            name,
            f"{np.mean(list(pairs.values())):.2f}",
            ", ".join(f"{prefix} {score:.1f}" for prefix, score in pairs.items()),
            f"{colour_score(pages, method):.2f}",
            f"{np.median(clean):.1f} / {min(clean):.1f}",
            f"{ocr_score(pages, method):.2f}%",
        )


def page_masks(pages: Path) -> Iterator[tuple[str, ...]]:
    yield "Masks of OSR", *MaskScore.HEADER
    folders = pages / "osr/input", pages / "osr/mask"
    yield "unshade", *detection(folders, lambda photo: unshade.detect(photo).mask).row()
