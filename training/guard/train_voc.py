"""The first stage of the paper's VOC experiment: `python -m training.guard.train_voc --help`."""

from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np

from benchmarks.folders import load
from benchmarks.paper.voc_data import BASE, Annotated, read_split
from training.generate.chance import Rng, log_uniform, pick, tint
from training.guard.network import detector, export_detector, losses, padded
from training.loop import EXISTING, Run, Sample, fit, run_flags
from training.scene.train import SHAPE
from unshade.guard.planes import planes


def draw(photos: list[tuple[np.ndarray, Annotated]], rng: Rng, number: int) -> Sample:
    photo, (_, _, boxes, labels) = pick(rng, photos)
    scale = log_uniform(rng, 0.55, 1.35) * rng.uniform(0.88, 1.12, 2) * [pick(rng, [1, -1]), 1]
    size = photo.shape[1::-1] * scale
    shift = (SHAPE[::-1] - size) / 2 + rng.uniform(-0.5, 0.5, 2) * (
        np.abs(np.abs(size) - SHAPE[::-1]) + 40
    )
    warp = np.hstack([np.diag(scale), shift[:, None]])
    view = cv2.warpAffine(photo, warp, SHAPE[::-1], borderValue=(114,) * 3)
    saturation = rng.uniform(0.4, 1.4)
    view = cv2.transform(
        view,
        (np.eye(3) * saturation + (1 - saturation) / 3)
        * np.exp(tint(rng, 0.08) + rng.normal(0, 0.2)),
    )
    corners = np.sort(boxes.reshape(-1, 2, 2) * scale + shift, axis=1)
    inside = corners.clip(0, SHAPE[::-1])
    visible = np.ptp(inside, axis=1).prod(1) > 0.3 * np.ptp(corners, axis=1).prod(1)
    kept = visible & (labels <= len(BASE))
    return {
        "planes": planes(view, np.zeros(SHAPE, np.uint8)),
        **padded(inside[kept].reshape(-1, 4), labels[kept]),
    }


@click.command(context_settings={"show_default": True})
@click.argument("voc", type=EXISTING)
@run_flags("voc", steps=2000, rate=1.5e-3)
def train(voc: Path, run: Run) -> None:
    """Train the detector on the base classes of VOC/train.json, and export it."""
    photos = [
        (load(entry.file), entry)
        for entry in read_split(voc, "train")
        if (entry.labels <= len(BASE)).any()
    ]
    model = detector(1 + len(BASE), pretrained=not run.start_from)
    fit(model, partial(draw, photos), losses, run, backbone_share=0.1)
    export_detector(model, run.checkpoint.with_suffix(""))


if __name__ == "__main__":
    train()
