"""Label photos with a slow, strong model: `python -m training.scene.teacher --help`."""

from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812
from transformers import Dinov2Model

from training.generate.scenes import Library
from training.layers import doubled, normed, standardised
from training.loop import DEVICE, EXISTING, Batch, Run, fit, low_precision, run_flags
from training.scene.labels import load_small
from training.scene.library import library_flags
from training.scene.train import draw

PATCH, STRIDE = 14, 12  # the photo is enlarged, so that a patch stands for fewer of its pixels


class Teacher(nn.Module):
    """DINOv2 with a small decoder. Maps (B, H, W, 3) uint8 RGB to (B, 1, H, W) shadow logits."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.backbone = Dinov2Model.from_pretrained(name).float()
        self.deep = nn.Sequential(
            normed(4 * self.backbone.config.hidden_size, 192, 1), normed(192, 64, 3)
        )
        self.detail = nn.Sequential(nn.PixelUnshuffle(4), normed(48, 64, 3), normed(64, 64, 3))
        self.decide = nn.Sequential(normed(128, 64, 3), normed(64, 64, 3), nn.Conv2d(64, 4, 1))

    def forward(self, photo: Tensor) -> Tensor:
        x = standardised(photo)
        grid = [round(side / STRIDE) for side in x.shape[2:]]
        enlarged = F.interpolate(x, [PATCH * side for side in grid], mode="bilinear")
        layers = self.backbone(enlarged, output_hidden_states=True).hidden_states[3::3]
        tokens = torch.cat([self.backbone.layernorm(layer[:, 1:]) for layer in layers], 2)
        deep, detail = self.deep(tokens.transpose(1, 2).unflatten(2, grid)), self.detail(x)
        deep = F.interpolate(deep, detail.shape[2:], mode="bilinear")
        return doubled(F.pixel_shuffle(self.decide(torch.cat([deep, detail], 1)).float(), 2)) * 2


def losses(teacher: Teacher, batch: Batch) -> dict[str, Tensor]:
    with low_precision():
        logits = teacher(batch["photo"])
    # Unweighted: the student's loss leans towards shadow already.
    return {"shadow": F.binary_cross_entropy_with_logits(logits[:, 0], batch["shadow"] / 255)}


@torch.no_grad()
def label(teacher: Teacher, photo: np.ndarray) -> np.ndarray:
    """Return a soft uint8 mask, averaged over the photo and its mirror image."""
    resized = torch.from_numpy(cv2.resize(photo, (384, 384))).to(DEVICE)
    with low_precision():
        plain, mirrored = teacher(torch.stack([resized, resized.flip(1)])).sigmoid()[:, 0]
    chance = ((plain + mirrored.flip(1)) / 2).cpu().numpy()
    return cv2.resize(np.rint(chance * 15).astype(np.uint8) * 17, photo.shape[1::-1])


@click.command(context_settings={"show_default": True})
@click.option(
    "--label",
    "jobs",
    type=(EXISTING, Path),
    multiple=True,
    required=True,
    metavar="PHOTOS MASKS",
    help="Write masks for these photos.",
)
@click.option("--backbone", default="facebook/dinov2-small")
@run_flags("teacher", steps=1500, rate=1e-3)
@library_flags(signs=200)
def train(library: Library, run: Run, jobs: list[tuple[Path, Path]], backbone: str) -> None:
    """Train the teacher, then label photos for `training.scene.train --masks`."""
    teacher = Teacher(backbone)
    fit(teacher, partial(draw, library), losses, run, backbone_share=0.04)
    for photos, masks in jobs:
        masks.mkdir(parents=True, exist_ok=True)
        for file in photos.iterdir():
            cv2.imwrite(masks / f"{file.stem}.png", label(teacher, load_small(file)))


if __name__ == "__main__":
    train()
