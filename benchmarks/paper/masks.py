"""The paper's step alone: lettering pasted on masks, with no photo."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import unshade
from benchmarks.folders import load, paired
from benchmarks.metrics import MaskScore
from benchmarks.paper.strings import pasted, real_strings
from benchmarks.paper.variants import RULES, guard_with
from benchmarks.scenes import Step, true_mask
from benchmarks.tables import Row
from training.scene.labels import from_pair
from unshade.estimating import guarded_mask
from unshade.guard.merging import Rule
from unshade.guard.shipped import shipped_layers

Case = tuple[np.ndarray, np.ndarray]  # a mask, and the truth


def cleaner(rule: Rule | None) -> Step:
    return partial(guarded_mask, layers=shipped_layers(), detector=guard_with(rule))


def without_small_pieces(mask: np.ndarray, share: float) -> np.ndarray:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return mask & (stats[:, cv2.CC_STAT_AREA] > share * mask.size)[pieces]


def with_text(scenes: Path, cases: Sequence[Case], count: int) -> Iterator[Case]:
    rng, real = np.random.default_rng(0), real_strings(scenes / "scsd")
    for number in range(count):
        mask, truth = cases[number % len(cases)]
        yield mask | pasted(rng, mask.shape, real), truth


def scores(cases: Iterator[Case], methods: Mapping[str, Step]) -> dict[str, MaskScore]:
    counts = sum(
        np.array([MaskScore.count(clean(mask), truth) for clean in methods.values()])
        for mask, truth in cases
    )
    return dict(zip(methods, map(MaskScore.from_counts, counts), strict=True))


def detected_masks(scenes: Path) -> list[Case]:
    """Return DSC's own masks with the truth, which for SRD is derived from each pair."""

    def dsc(photo: Path) -> np.ndarray:
        return unshade.detect(load(photo), subject="scene", guard=False).mask

    sbu = [
        (dsc(photo), true_mask(mask))
        for photo, mask in paired(scenes / "sbu/val/input", scenes / "sbu/val/mask")
    ]
    srd = [
        (dsc(photo), from_pair(load(photo), load(free)).shadow > 0)
        for photo, free in paired(scenes / "srd/val/input", scenes / "srd/val/target")
    ]
    return sbu + srd


def on_detected_masks(scenes: Path, count: int) -> Iterator[Row]:
    methods = {"DSC alone": np.asarray} | {
        f"Detector, {name}": cleaner(rule) for name, rule in RULES.items()
    }
    yield f"{count} generated masks", *MaskScore.HEADER
    for name, score in scores(with_text(scenes, detected_masks(scenes), count), methods).items():
        yield name, *score.row()


def _dappled(rng: np.random.Generator, mask: np.ndarray) -> np.ndarray:
    """Scatter leaf-sized shadows over a part of a mask."""
    fine, broad = (
        cv2.GaussianBlur(rng.standard_normal(mask.shape), (0, 0), sigma) for sigma in (3, 40)
    )
    return mask | (fine / fine.std() + broad / broad.std() > 1.6)


def _raggedness(mask: np.ndarray) -> float:
    return float(np.count_nonzero(np.diff(mask)) / mask.size**0.5)


def on_true_masks(scenes: Path) -> Iterator[Row]:
    plain, rng = (
        list(map(true_mask, sorted((scenes / "sbu/val/mask").iterdir()))),
        np.random.default_rng(1),
    )
    methods: dict[str, Callable[..., np.ndarray]] = {
        "As pasted": np.asarray,
        "clean_mask": unshade.clean_mask,
    }
    methods |= {
        f"Dropping pieces under {share:.1%}": partial(without_small_pieces, share=share)
        for share in (0.001, 0.003, 0.01)
    }
    sets = {
        "True masks": plain,
        "Their most dappled quarter": sorted(plain, key=_raggedness)[-len(plain) // 4 :],
        "With dapple added": [_dappled(rng, mask) for mask in plain],
    }
    columns = [
        scores(with_text(scenes, [(mask, mask) for mask in masks], 3 * len(plain)), methods)
        for masks in sets.values()
    ]
    yield "BER, and the share of it left", *sets
    for name in methods:
        yield (
            name,
            *(f"{c[name].ber:.2f} ({c[name].ber / c['As pasted'].ber:.2f})" for c in columns),
        )
