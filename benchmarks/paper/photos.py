"""The guard on photos: with lettering painted in, blurred, and real."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

import unshade
from benchmarks.folders import load, paired
from benchmarks.metrics import MaskScore
from benchmarks.paper.strings import painted, rendered
from benchmarks.paper.variants import RULES, guard_with
from benchmarks.scenes import true_mask
from benchmarks.tables import Row
from unshade.estimating import guarded
from unshade.guard.shipped import shipped_layers
from unshade.light.estimate import enlarged
from unshade.light.scene import estimate_scene
from unshade.light.shrink import shrink

LIT_LETTERING = Path(__file__).with_name("lit_lettering.json")
VARIANTS = ["DSC alone", *(f"Detector, {name}" for name in RULES)]


def variant_masks(photo: np.ndarray) -> list[np.ndarray]:
    small = shrink(photo)
    alone = estimate_scene(small)
    others = [guarded(alone, small, shipped_layers(), guard_with(rule)) for rule in RULES.values()]
    return [enlarged(found.shadow, photo.shape) for found in (alone, *others)]


def sbu(scenes: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    return [
        (load(photo), true_mask(mask))
        for photo, mask in paired(scenes / "sbu/val/input", scenes / "sbu/val/mask")
    ]


def lettered(scenes: Path) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each photo with dark Latin, then Chinese, lettering; its true mask; and the ink."""
    rng = np.random.default_rng(0)
    for photo, shadow in sbu(scenes):
        for chinese in False, True:
            cover = rendered(rng, int(len(photo) * rng.uniform(0.08, 0.22)), chinese)
            marked, ink = painted(
                rng, photo, shadow, cover, rng.uniform(10, 60) + rng.uniform(-10, 10, 3)
            )
            yield marked, shadow, ink


def painted_tables(scenes: Path, blur: float) -> Iterator[Row]:
    counts, inked = 0, 0
    for photo, shadow, ink in lettered(scenes):
        masks = variant_masks(cv2.GaussianBlur(photo, (0, 0), blur) if blur else photo)
        counts += np.array([MaskScore.count(mask, shadow) for mask in masks])
        inked += np.array([MaskScore.count(mask[ink], shadow[ink]) for mask in masks])
    yield f"Lettered SBU, blurred by {blur} px", *MaskScore.HEADER, "Lettering called shadow"
    for name, whole, ink in zip(VARIANTS, counts, inked, strict=True):
        yield name, *MaskScore.from_counts(whole).row(), f"{MaskScore.from_counts(ink).ner:.2f}"


def defaults(scenes: Path) -> Iterator[Row]:
    yield (
        "Default settings",
        "Lettering called shadow",
        "Lettering brightened by",
        "SER on plain SBU",
    )
    cases = list(lettered(scenes))
    for guard in False, True:
        called = np.concatenate(
            [unshade.detect(photo, guard=guard).mask[ink] for photo, _, ink in cases]
        )
        before, after = np.sum(
            [
                (photo[ink].sum(), unshade.remove(photo, guard=guard)[ink].sum())
                for photo, _, ink in cases
            ],
            axis=0,
        )
        plain = MaskScore.of(
            (unshade.detect(photo, guard=guard).mask, shadow) for photo, shadow in sbu(scenes)
        )
        yield (
            f"guard={guard}",
            f"{called.mean():.2%}",
            f"{after / before - 1:.2%}",
            f"{plain.ser:.2f}",
        )


def lit_outlines(text: Path, part: str) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
    """Yield each photo of a part of `LIT_LETTERING`, with the outlines of its lit lettering."""
    annotations = {
        a["id"]: a for a in json.loads((text / "boxes.json").read_bytes())["annotations"]
    }
    for name, ids in json.loads(LIT_LETTERING.read_bytes())[part].items():
        outlines = []
        for annotation in map(annotations.get, ids):
            x, y, width, height = annotation["bbox"]
            upright = [[x, y, x + width, y, x + width, y + height, x, y + height]]
            outlines.append(np.reshape(annotation.get("segmentation") or upright, (-1, 2)))
        yield load(text / "input" / name), outlines


def real(scenes: Path) -> Iterator[Row]:
    counts, photos = 0, 0
    for photo, outlines in lit_outlines(scenes / "text", "measuring"):
        inside = np.zeros(photo.shape[:2], np.uint8)
        for outline in outlines:
            cv2.fillPoly(inside, [np.rint(outline).astype(np.int32)], 1)
        masks = [
            *variant_masks(photo),
            *(unshade.detect(photo, guard=g).mask for g in (False, True)),
        ]
        counts += np.array([MaskScore.count(mask[inside > 0], False) for mask in masks])
        photos += 1
    yield f"{photos} real photos", "NER inside the text boxes"
    for name, count in zip([*VARIANTS, "detect(guard=False)", "detect()"], counts, strict=True):
        yield name, f"{MaskScore.from_counts(count).ner:.2f}"
