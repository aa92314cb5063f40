"""Label everyday photos with a slow, strong model: `python -m training.scene.teacher --help`.

On DINOv2, the same few masks teach more than they teach the scene network itself.
"""

from functools import partial
from pathlib import Path

import click
import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from training.generate.scenes import Library
from training.layers import doubled, normed, standardised
from training.loop import DEVICE, EXISTING, Batch, Run, fit, low_precision, run_flags
from training.scene.labels import load_small
from training.scene.library import library_flags
from training.scene.train import draw

DINO = "vit_small_patch14_dinov2.lvd142m"
TAPS, FROZEN = [2, 5, 8, 11], 6  # blocks
TRAINED_SIDE, LABELLED_SIDE = 280, 336  # px; multiples of its patch and of 4


class Teacher(nn.Module):
    """DINOv2 with a small decoder. Maps (B, H, W, 3) uint8 RGB to (B, H, W) shadow logits."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.backbone = timm.create_model(DINO, pretrained=pretrained, dynamic_img_size=True)
        self.backbone.requires_grad_(False).blocks[FROZEN:].requires_grad_(True)
        width = len(TAPS) * self.backbone.embed_dim
        self.deep = nn.Sequential(normed(width, 128, 1), normed(128, 32, 3))
        self.detail = nn.Sequential(nn.PixelUnshuffle(4), normed(48, 32, 3))
        self.decide = nn.Sequential(normed(64, 32, 3), normed(32, 32, 3), nn.Conv2d(32, 4, 1))

    def forward(self, photo: Tensor) -> Tensor:
        x = standardised(photo)
        layers = self.backbone.forward_intermediates(x, TAPS, norm=True, intermediates_only=True)
        deep, detail = self.deep(torch.cat(layers, 1)), self.detail(x)
        deep = F.interpolate(deep, detail.shape[2:], mode="bilinear")
        logits = self.decide(torch.cat([deep, detail], 1)).float()
        return 3 * doubled(F.pixel_shuffle(logits, 2))[:, 0]


def losses(teacher: Teacher, batch: Batch) -> dict[str, Tensor]:
    with low_precision():
        logits = teacher(batch["photo"])
    # Unweighted: the scene network's own loss leans towards shadow already.
    return {"shadow": F.binary_cross_entropy_with_logits(logits, batch["shadow"] / 255)}


@torch.no_grad()
def label(teacher: Teacher, photo: np.ndarray) -> np.ndarray:
    """Return a soft uint8 mask, averaged over the photo and its mirror image."""
    square = cv2.resize(photo, (LABELLED_SIDE, LABELLED_SIDE), interpolation=cv2.INTER_AREA)
    with low_precision():
        plain, mirrored = teacher(torch.tensor(np.stack([square, square[:, ::-1]]), device=DEVICE))
    chance = ((plain + mirrored.flip(1)) / 2).sigmoid().cpu().numpy()
    return cv2.convertScaleAbs(cv2.resize(chance, photo.shape[1::-1]), alpha=255)


@click.command(context_settings={"show_default": True})
@click.argument("photos", type=EXISTING)
@click.argument("labels", type=Path)
@run_flags("teacher", steps=1000, rate=1e-3)
@library_flags(signs=300)
def train(photos: Path, labels: Path, library: Library, run: Run) -> None:
    """Train the teacher, then write a mask into LABELS for each of PHOTOS."""
    teacher = Teacher(pretrained=not run.start_from)
    fit(teacher, partial(draw, library, side=TRAINED_SIDE), losses, run, backbone_share=0.1)
    labels.mkdir(parents=True, exist_ok=True)
    for file in photos.iterdir():
        cv2.imwrite(labels / f"{file.stem}.png", label(teacher, load_small(file)))


if __name__ == "__main__":
    train()
