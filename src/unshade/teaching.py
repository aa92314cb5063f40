"""Teach the guard more things that are not shadow: TFA's second stage, for users."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unshade.errors import UnshadeError
from unshade.estimating import estimate
from unshade.guard.boxes import clipped, sizes
from unshade.guard.planes import with_mask
from unshade.guard.taught import MOST_CROPS, Crop, TaughtGuard
from unshade.images.picture import Picture
from unshade.light.estimate import Estimate, enlarged
from unshade.light.shrink import shrink
from unshade.options import Options

GROUND = 32  # px of the small copy that are kept round each box
SMALLEST = 4  # px of the small copy


@dataclass(frozen=True)
class LabelledPhoto:
    """Boxes round things wrongly taken for shadow: a label, and left, top, right and bottom."""

    name: str
    picture: Picture
    boxes: list[tuple[str, tuple[float, float, float, float]]]


class Lesson(NamedTuple):
    """A guard, and the percentage of its boxes called shadow without it and with it."""

    guard: TaughtGuard
    before: float
    after: float


def _scaled_boxes(photo: LabelledPhoto, shape: tuple[int, ...]) -> np.ndarray:
    height, width = photo.picture.pixels.shape[:2]
    boxes = np.array([box for _, box in photo.boxes], np.float32) * (
        [shape[1] / width, shape[0] / height] * 2
    )
    boxes = clipped(boxes.astype(np.float32), shape)
    for number, ((label, _), size) in enumerate(zip(photo.boxes, sizes(boxes), strict=True), 1):
        if not size.min() >= SMALLEST:
            least = round(SMALLEST * width / shape[1]) + 1
            raise UnshadeError(
                f"{photo.name}: box {number} ({label}) must cover at least {least}x{least} px "
                f"of the photo, which is {width}x{height}"
            )
    return boxes


def _crop(seen: np.ndarray, boxes: np.ndarray, index: int, label: int) -> Crop:
    left, top, right, bottom = clipped(
        boxes[index] + [-GROUND, -GROUND, GROUND, GROUND], seen.shape
    ).astype(int)
    part = seen[top:bottom, left:right].copy()
    others = clipped(
        np.roll(boxes, -index, axis=0) - np.array([left, top] * 2, np.float32), part.shape
    )
    return Crop(part, others[sizes(others).min(axis=1) > 0], label)


def _shadow_share(estimates: Iterable[tuple[Estimate, np.ndarray, np.ndarray]]) -> float:
    shares = [
        enlarged(found.shadow, small.shape)[top:bottom, left:right].mean()
        for found, small, boxes in estimates
        for left, top, right, bottom in np.rint(boxes).astype(int)
    ]
    return 100 * float(np.mean(shares))


def teach(photos: Iterable[LabelledPhoto]) -> Lesson:
    """Fit a guard to the boxes. Only a small copy of each photo is held.

    Raises:
        UnshadeError: There are no boxes or too many, or one is too small or off its photo.
    """
    names: dict[str, int] = {}
    crops: list[Crop] = []
    taught = []
    for photo in photos:
        if not photo.boxes:
            continue
        if len(crops) + len(photo.boxes) > MOST_CROPS:
            raise UnshadeError(f"more than {MOST_CROPS} boxes: about ten of each thing are enough")
        small = shrink(photo.picture.pixels, photo.picture.alpha)
        boxes, found = _scaled_boxes(photo, small.shape), estimate(small, Options(guard=False))
        seen = with_mask(small, found)
        for index, (name, _) in enumerate(photo.boxes):
            crops.append(_crop(seen, boxes, index, names.setdefault(name, len(names))))
        taught.append((small, boxes))
    if not crops:
        raise UnshadeError("there are no boxes to learn from")
    guard = TaughtGuard.fit(list(names), crops)
    before, after = (
        _shadow_share((estimate(small, options), small, boxes) for small, boxes in taught)
        for options in (Options(), Options(guard=guard))
    )
    return Lesson(guard, before, after)
