"""Ten-shot detection of five novel VOC classes, with and without box merging."""

import contextlib
import io
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from benchmarks.folders import load
from benchmarks.paper.variants import RULES, Remembering
from benchmarks.paper.voc_data import BASE, LABELS, NOVEL, Annotated, read_split
from benchmarks.tables import Row
from unshade.guard.layers import Examples, LastLayers
from unshade.guard.merging import Rule
from unshade.guard.planes import planes
from unshade.light.shrink import shrink

SHOTS, PROPOSALS = 10, 150


@cache
def _seen(file: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return what the detector sees of a photo, and the scale of boxes on it."""
    photo = load(file)
    small = shrink(photo)
    scale = np.divide(small.shape[1::-1] * 2, photo.shape[1::-1] * 2)
    return planes(small, np.zeros(small.shape[:2], np.uint8)), scale


def _shots(photos: list[Annotated], rng: np.random.Generator) -> Iterator[Annotated]:
    """Draw `SHOTS` boxes of every class. Other boxes on those photos get the label -1."""
    wanted = dict.fromkeys(LABELS.values(), SHOTS)
    for index in rng.permutation(len(photos)):
        labels = photos[index].labels.copy()
        for place, label in enumerate(labels):
            wanted[label] -= 1
            labels[place] = label if wanted[label] >= 0 else -1
        if (labels > 0).any():
            yield photos[index]._replace(labels=labels)


def second_stage(voc: Path, detector: Remembering, seed: int) -> LastLayers:
    rng, parts = np.random.default_rng(seed), []
    for photo in list(_shots(read_split(voc, "train"), rng)):
        seen, scale = _seen(photo.file)
        maps = detector.look(seen)
        parts.append(detector.examples(maps, photo.boxes * scale, photo.labels, rng))
    return detector.base_layers(maps).fitted(Examples.joined(parts), seed)


def ap50(voc: Path, weights: Path, rule: Rule | None, seed: int) -> dict[str, float]:
    """Return each class's AP at IoU 0.5 on the validation photos, from pycocotools."""
    detector = Remembering(str(weights.resolve()), rule, PROPOSALS)
    layers, found = second_stage(voc, detector, seed), []
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(voc / "val.json")
        ids = {category["name"]: id for id, category in truth.cats.items()}
        for photo in read_split(voc, "val"):
            seen, scale = _seen(photo.file)
            regions = detector.detect(detector.look(seen), layers)
            for name, label in LABELS.items():
                scores = regions.chances[:, label]
                for index in regions.likely(scores, 0.01, 0.5):
                    left, top, right, bottom = regions.boxes[index] / scale
                    box = [left, top, right - left, bottom - top]
                    found.append(
                        {
                            "image_id": photo.id,
                            "category_id": ids[name],
                            "bbox": box,
                            "score": scores[index],
                        }
                    )
        truth.dataset.setdefault("info", {})
        scoring = COCOeval(truth, truth.loadRes(found), "bbox")
        settings = scoring.params
        settings.iouThrs, settings.areaRng, settings.maxDets = np.array([0.5]), [[0, np.inf]], [100]
        scoring.evaluate()
        scoring.accumulate()
    precision = scoring.eval["precision"][0, :, :, 0, 0].mean(axis=0)
    return {name: 100 * precision[settings.catIds.index(ids[name])] for name in LABELS}


def mean_over(scores: dict[str, float], names: list[str]) -> float:
    return float(np.mean([scores[name] for name in names]))


def table(voc: Path, weights: Path, seeds: int) -> Iterator[Row]:
    groups = {"Novel AP50": NOVEL, "Aeroplane, bus, train": NOVEL[:3], "Base AP50": BASE}
    yield "10 shots", *groups
    for name, rule in RULES.items():
        runs = [ap50(voc, weights, rule, seed) for seed in range(seeds)]
        columns = ([mean_over(run, names) for run in runs] for names in groups.values())
        yield name, *(f"{np.mean(column):.1f} ± {np.std(column, ddof=1):.1f}" for column in columns)
