"""The guard's second stage: `python -m training.guard.fit --help`."""

from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.paper.photos import lit_outlines
from training.generate.chance import Rng, pick
from training.generate.scenes import Library
from training.guard.samples import make_mistake
from training.guard.train import CLASSES
from training.loop import EXISTING
from training.scene.library import library_flags
from unshade.guard.detector import Detector
from unshade.guard.layers import BACKGROUND, Examples, LastLayers
from unshade.guard.planes import planes, with_mask
from unshade.guard.shipped import DETECTOR, LAYERS_FILE, LETTERING
from unshade.light.scene import estimate_scene
from unshade.light.shrink import shrink

REAL_LETTERING = CLASSES  # the novel class
# Regions kept of each class. Lettering and background vary far more than a symbol does.
KEPT = {BACKGROUND: 3000, LETTERING: 900, REAL_LETTERING: 300}
KEPT_OF_A_SYMBOL, ALARMS_A_PHOTO = 10, 1


def _objects(found: Examples) -> Examples:
    """Where there is lettering, the rest is no sure background: pieces of lines are among it."""
    return Examples(*(column[found.labels != BACKGROUND] for column in found))


def generated(library: Library, detector: Detector, rng: Rng, count: int) -> Iterator[Examples]:
    for _ in range(count):
        mistake = make_mistake(rng, library, pick(rng, [(288, 384), (384, 288)]))
        maps = detector.look(planes(mistake.photo, mistake.mask))
        labels = mistake.kinds + 1
        found = detector.examples(maps, mistake.boxes, labels, rng)
        yield _objects(found) if LETTERING in labels else found


def _as_seen(photo: np.ndarray) -> np.ndarray:
    small = shrink(photo)
    return with_mask(small, estimate_scene(small))


def false_alarms(
    library: Library, detector: Detector, base: LastLayers, rng: Rng
) -> Iterator[Examples]:
    """Yield the regions most like lettering on everyday photos, with the masks that DSC gives."""
    for labelled in library.everyday:
        maps = detector.look(_as_seen(labelled.photo))
        found = detector.examples(maps, np.zeros((0, 4)), np.zeros(0, int), rng)
        likeness = base.chances(found.embeddings)[:, LETTERING]
        yield Examples(*(column[np.argsort(-likeness)[:ALARMS_A_PHOTO]] for column in found))


def real(text: Path, detector: Detector, rng: Rng) -> Iterator[Examples]:
    """Yield the regions on real lettering that DSC took for shadow, seen at a few sizes."""
    for photo, outlines in lit_outlines(text, "fitting"):
        boxes = np.array([[*outline.min(0), *outline.max(0)] for outline in outlines])
        seen = _as_seen(photo)
        for change in -64, 0, 64:
            view = cv2.resize(seen, (seen.shape[1] + change, seen.shape[0] + change))
            scale = np.divide(view.shape[1::-1] * 2, photo.shape[1::-1] * 2)
            labels = np.full(len(boxes), REAL_LETTERING)
            yield _objects(detector.examples(detector.look(view), boxes * scale, labels, rng))


def balanced(examples: Examples, rng: Rng) -> Examples:
    chosen = [
        rng.permutation(np.flatnonzero(examples.labels == label))[
            : KEPT.get(label, KEPT_OF_A_SYMBOL)
        ]
        for label in np.unique(examples.labels)
    ]
    return Examples(*(column[np.concatenate(chosen)] for column in examples))


@click.command(context_settings={"show_default": True})
@click.argument("text", type=EXISTING)
@click.option("--images", default=400, help="Generated images to draw the base classes from.")
@click.option("--seed", default=0)
@library_flags(signs=0)
def main(library: Library, text: Path, images: int, seed: int) -> None:
    """Fit the bundled detector's last layers to ten real mistakes on the photos in TEXT."""
    rng = np.random.default_rng(seed)
    base = DETECTOR.base_layers(DETECTOR.look(planes(None, np.zeros((64, 64), np.uint8))))
    parts = [*generated(library, DETECTOR, rng, images), *real(text, DETECTOR, rng)]
    examples = Examples.joined(
        [balanced(Examples.joined(parts), rng), *false_alarms(library, DETECTOR, base, rng)]
    )
    stored = examples._replace(embeddings=examples.embeddings.astype(np.float16))
    np.savez_compressed(LAYERS_FILE, **vars(base.fitted(examples, seed)), **stored._asdict())


if __name__ == "__main__":
    main()
