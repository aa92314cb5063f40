"""Turn real photos, paired or masked, into light and shadow to learn from."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.folders import load, paired
from unshade.light.features import LOG_LEVELS
from unshade.light.scene import estimate_scene
from unshade.light.shrink import shrink

LONG_SIDE = 448
EVEN_ODDS = 2.8  # logit; the scene network's mask is made to lean towards shadow
STEPS = 80  # stored levels in one unit of log light
LOG_LIGHTS = np.arange(256, dtype=np.float32) / -STEPS


@dataclass(frozen=True)
class Labelled:
    """A photo and what is known of it, all uint8.

    Attributes:
        photo: HxWx3 RGB.
        depth: HxWx3: an index into `LOG_LIGHTS`.
        shadow: HxW: 255 in shadow.
        known: HxW: how far `depth` can be trusted, from 0 to 255.
    """

    photo: np.ndarray
    depth: np.ndarray
    shadow: np.ndarray
    known: np.ndarray

    @classmethod
    def lit(cls, photo: np.ndarray) -> "Labelled":
        nothing = np.zeros(photo.shape[:2], np.uint8)
        return cls(photo, np.zeros_like(photo), nothing, ~nothing)


def stored(log_light: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(np.minimum(log_light, 0), alpha=STEPS)


def load_small(path: Path) -> np.ndarray:
    photo = load(path)
    scale = min(1, LONG_SIDE / max(photo.shape))
    return cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def _square(size: int) -> np.ndarray:
    return np.ones((size, size), np.uint8)


def exposure_corrected(free: np.ndarray, shadowed: np.ndarray) -> np.ndarray:
    """Map a shadow-free photo's colours to its shadowed twin's, fitting on the lit pixels."""
    source, wanted = (
        cv2.blur(photo, (5, 5))[::5, ::5].reshape(-1, 3) / 255 for photo in (free, shadowed)
    )
    design = np.hstack([source, np.ones((len(source), 1))])
    ratio = np.log((wanted.sum(1) + 0.05) / (source.sum(1) + 0.05))
    lit = np.abs(ratio - np.percentile(ratio, 85)) < 0.1
    for _ in range(3):
        # The ridge keeps colours that are nowhere lit as they are.
        gram = design[lit].T @ design[lit] + (2e-4 * lit.sum() + 1e-6) * np.eye(4)
        change = np.linalg.solve(gram, design[lit].T @ (wanted - source)[lit])
        fitted = (source + design @ change).sum(1).clip(0)
        lit = np.abs(np.log((wanted.sum(1) + 0.05) / (fitted + 0.05))) < 0.07
    return cv2.transform(free, (np.eye(4, 3) + change).T * [1, 1, 1, 255])


def from_pair(shadowed: np.ndarray, free: np.ndarray) -> Labelled:
    pair = shadowed, exposure_corrected(free, shadowed)

    def log_ratio(sigma: float) -> np.ndarray:
        dark, lit = (
            cv2.GaussianBlur(photo.astype(np.float32) + 2, (0, 0), sigma) for photo in pair
        )
        return cv2.log(dark / lit)

    depth = -cv2.medianBlur(_grey(log_ratio(1.2)), 3)
    deep = depth[depth > 0.12]
    shadow = depth > max(0.1, 0.35 * np.percentile(deep, 80) if deep.size else 0)
    # Noise and swaying grass also darken a pixel. A shadow is a patch with a sizeable core.
    _, patches = cv2.connectedComponents((depth > 0.045).view(np.uint8))
    real = np.bincount(patches[shadow], minlength=patches.max() + 1) > 60
    inside = real[patches].view(np.uint8)
    reach = cv2.blur(cv2.dilate(inside, _square(5)).astype(np.float32), (3, 3))
    light = stored(log_ratio(0.6) * reach[..., None])
    return Labelled(shadowed, light, (shadow & inside) * np.uint8(255), np.full_like(inside, 255))


def _step_across_edge(photo: np.ndarray, inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """Return the log colour just inside an edge less that just outside; NaN far from one."""
    log_photo, means = cv2.LUT(photo, LOG_LEVELS), []
    for side in inner, outer:
        share = cv2.blur(side.astype(np.float32), (19, 19))
        share[share < 0.08] = np.nan
        means.append(cv2.blur(log_photo * side[..., None], (19, 19)) / share[..., None])
    return means[0] - means[1]


def from_mask(photo: np.ndarray, mask: np.ndarray) -> Labelled:
    """Label a photo that has only a mask.

    A shadow whose edge shows the same step all round lies on one ground, and is that deep. Other
    small ones are crevices and undersides, best left alone. Of other large ones nothing is known.
    """
    shadow = _grey(mask)
    inner = cv2.erode((shadow > 150).view(np.uint8), _square(5))
    outer = 1 - cv2.dilate((shadow > 60).view(np.uint8), _square(7))
    steps = _step_across_edge(photo, inner, outer)
    measured = np.isfinite(steps[..., 0])
    light, known = np.zeros(photo.shape, np.float32), outer * np.uint8(255)
    _, patches, sizes, _ = cv2.connectedComponentsWithStats(1 - outer)
    small = sizes[:, cv2.CC_STAT_AREA] < 0.02 * shadow.size
    known[small[patches] & (outer == 0)] = 40
    for patch in np.flatnonzero(np.bincount(patches[inner > 0]) > 150):
        core = (patches == patch) & (inner > 0)
        if len(edge := steps[core & measured]) < 30:
            continue
        step = np.median(edge, axis=0)
        agreeing = (np.abs(edge - step).mean(1) < 0.12 - 0.12 * step[1]).mean()
        if agreeing > 0.6 and -2.2 < step[1] < -0.12 and np.ptp(step) < 0.08 - 0.6 * step[1]:
            light[patches == patch], known[patches == patch], known[core] = step, 0, 110
    return Labelled(photo, stored(light), shadow, known)


def from_taught_mask(photo: np.ndarray, mask: np.ndarray) -> Labelled:
    """Label an everyday photo, given the teacher's soft mask. Nothing in it is to be lifted.

    Most of what the teacher marks there is a thing's own unlit side. Only where the shipped
    network agrees may it be a cast shadow, and there the light counts as unknown.
    """
    taught = _grey(mask)
    logits = cv2.resize(estimate_scene(shrink(photo)).shadow, taught.shape[::-1])
    agreed = cv2.min(taught, cv2.convertScaleAbs(1 / (1 + np.exp(EVEN_ODDS - logits)), alpha=255))
    shadow = cv2.addWeighted(taught, 0.5, agreed, 0.5, 0)
    return Labelled(photo, np.zeros_like(photo), shadow, ~cv2.dilate(agreed, _square(3)))


def _label(how: Callable[..., Labelled], files: tuple[Path, Path]) -> Labelled:
    photo, other = map(load_small, files)
    return how(photo, cv2.resize(other, photo.shape[1::-1]))


def label_folder(how: Callable[..., Labelled], photos: Path, others: Path) -> list[Labelled]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(partial(_label, how), paired(photos, others)))
