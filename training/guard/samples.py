"""Masks in which lettering and symbols were taken for shadow, with and without their photos."""

from dataclasses import dataclass

import cv2
import numpy as np

from training.generate.chance import Rng, Shape, clouds, log_uniform, pick
from training.generate.scenes import Library, Mark, Scene, make_scene
from training.generate.shadows import blurred


@dataclass(frozen=True)
class Mistake:
    photo: np.ndarray | None
    mask: np.ndarray  # HxW uint8: the true shadow and the false
    strokes: np.ndarray  # HxW uint8: lit marks, and false shadow round them or on their boards
    stroke_weight: np.ndarray  # HxW uint8
    boxes: np.ndarray  # Nx4
    kinds: np.ndarray  # N


def _false_shadow(rng: Rng, mark: Mark, exact: bool) -> np.ndarray:
    """Return what a shadow detector might make of a mark: all of it, a smear, or scraps."""
    if exact:
        return cv2.compare(mark.cover, int(rng.integers(60, 160)), cv2.CMP_GT)
    sigma = max(0.5, min(mark.cover.shape) * log_uniform(rng, 0.01, 0.2))
    smear = blurred(mark.cover / np.float32(255), sigma)
    doubt = clouds(rng, smear.shape, int(rng.integers(2, 7))) * rng.uniform(0, 0.5) + rng.uniform(
        -0.1, 0.8
    )
    return (smear / max(smear.max(), 0.1) > doubt.clip(0.12)) * np.uint8(255)


def _dapple(rng: Rng, shape: Shape) -> np.ndarray:
    """Return the small, scattered shadows of leaves, which must not pass for lettering."""
    leaves = clouds(rng, shape, int(log_uniform(rng, 14, 100)))
    leaves += rng.uniform(0, 0.5) * clouds(rng, shape, 90)
    crowns = clouds(rng, shape, int(rng.integers(3, 9)))
    return (leaves + crowns > rng.uniform(0.6, 2)) * np.uint8(255)


def _dark_things(rng: Rng, photo: np.ndarray) -> np.ndarray:
    """Return a photo's darker patches, which a shadow detector often marks, rightly or not."""
    grey = blurred(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), rng.uniform(4, 8))
    limit = np.percentile(grey[::4, ::4], rng.uniform(3, 50)) + 15 * clouds(rng, grey.shape, 4)
    return (grey < limit) * np.uint8(255)


def _false_ground(rng: Rng, scene: Scene) -> np.ndarray:
    """Return what a shadow detector might mark of dark things and of boards."""
    false = np.zeros_like(scene.shadow) if scene.labelled else _dark_things(rng, scene.photo)
    for outline in scene.boards:
        dark = cv2.mean(scene.photo, outline)[1] < scene.photo[::8, ::8, 1].mean()
        if rng.random() < (0.6 if dark else 0.1):
            doubt = clouds(rng, outline.shape, int(rng.integers(3, 9))) + rng.uniform(-0.5, 2.5)
            false |= ((blurred(outline, rng.uniform(0.5, 3)) > 128) & (doubt > 0)) * np.uint8(255)
    return false


def make_mistake(rng: Rng, library: Library, shape: Shape) -> Mistake:
    with_photo = rng.random() < 0.65
    boarded = with_photo and rng.random() < 0.6
    counts = (0, 0, 1, 2, 4) if boarded else (0, 2, 3, 4, 6, 8)
    # Everyday photos are full of things that are neither ground nor lettering.
    scene = make_scene(rng, library, shape, counts, 0.3, 90 * with_photo, boarded)
    shadow = cv2.blur(scene.shadow, (pick(rng, [1, 1, 3, 5]),) * 2)
    shadow = cv2.compare(shadow, int(rng.integers(80, 150)), cv2.CMP_GT)
    if not with_photo and rng.random() < 0.5:
        shadow |= _dapple(rng, shape)
    if not with_photo and rng.random() < 0.85:
        # Marks are painted only where the light is known; moved, they run into any shadow.
        shadow = np.ascontiguousarray(shadow[::-1, ::-1])
    # Real lettering seldom shows in the mask, so the photo must be enough to find it by.
    unmarked = pick(rng, [0.1, 0.5, 0.9]) * with_photo
    mask, near = shadow | _false_ground(rng, scene), np.zeros_like(shadow)
    for outline in scene.boards:
        near |= outline
    strokes = near & mask & ~shadow
    boxes, kinds = [], []
    for mark in scene.marks:
        false = _false_shadow(rng, mark, exact=rng.random() < (0.2 if with_photo else 0.9))
        if rng.random() < unmarked:
            false[:] = 0
        marked = np.maximum(false, mark.cover) if with_photo else false
        mask[mark.place] |= false
        strokes[mark.place] |= marked & ~shadow[mark.place]
        near[mark.place] = 255
        seen = mark.cover if with_photo else false & ~shadow[mark.place]
        left, top, width, height = cv2.boundingRect(cv2.compare(seen, 100, cv2.CMP_GT))
        if min(width, height) > 3 and cv2.countNonZero(seen) > 0.1 * cv2.countNonZero(mark.cover):
            left, top = left + mark.place[1].start, top + mark.place[0].start
            boxes.append((left, top, left + width, top + height))
            kinds.append(mark.kind)
    if rng.random() < 0.6:
        mask = cv2.GaussianBlur(mask, (3, 3), rng.uniform(0.3, 0.8))  # as resizing leaves it
    # Only boxes and their boards are erased, and mostly it matters where the mask is set.
    weight = np.maximum(cv2.dilate(near, np.ones((9, 9), np.uint8)), 40)
    weight = cv2.multiply(weight, np.maximum(mask, 50), scale=1 / 255)
    photo = scene.photo if with_photo else None
    return Mistake(
        photo,
        mask,
        strokes,
        weight,
        np.array(boxes, np.float32).reshape(-1, 4),
        np.array(kinds, int),
    )
