"""Train the scene network: `python -m training.scene.train --help`."""

from functools import partial
from pathlib import Path

import click
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F  # noqa: N812

from training.export import export
from training.generate.chance import Rng
from training.generate.scenes import Library, make_scene
from training.layers import slope_error
from training.loop import Batch, Run, Sample, fit, low_precision, run_flags
from training.scene.dsc import weighted_cross_entropy
from training.scene.labels import STEPS, stored
from training.scene.library import library_flags
from training.scene.network import SceneNetwork

SHAPE = (320, 320)  # about the area of the copy that the network meets, either way up
side_flag = click.option(
    "--side", default=SHAPE[0], help="Smaller is quicker; end a run at the default."
)


def draw(library: Library, rng: Rng, number: int, side: int = SHAPE[0]) -> Sample:
    scene = make_scene(rng, library, (side, side), boarded=rng.random() < 0.3)
    return {
        "photo": scene.photo,
        "depth": stored(scene.light),
        "shadow": scene.shadow,
        "known": scene.known,
        # An everyday photo is seldom in a cast shadow, but has small ones under things.
        "mask_weight": np.float32(1 if scene.labelled else 0.1),
    }


def losses(network: SceneNetwork, batch: Batch) -> dict[str, Tensor]:
    with low_precision():
        found = network.predict(batch["photo"])
    shadow, known = batch["shadow"][:, None] / 255, batch["known"][:, None] / 255
    light = batch["depth"].permute(0, 3, 1, 2) / -STEPS
    # An error in the light shows in proportion to the relit brightness.
    relit = (batch["photo"][:, None, ..., 1] / 255 * (-light[:, 1:2]).exp()).clamp(max=1)
    weight, error = known * (0.3 + relit), found.light - light
    first_error = found.first_light - F.avg_pool2d(light, 4)
    smooth_error = F.avg_pool2d(error * weight, 8)
    trust = batch["mask_weight"][:, None, None, None]
    scales = [
        weighted_cross_entropy(logits, F.adaptive_avg_pool2d(shadow, logits.shape[2:]), trust)
        for logits in found.scale_shadows
    ]
    # What is to be left matters most where it looks like shadow.
    sure = known * (1 + 2 * shadow)
    lifted, sure = (F.avg_pool2d(x, 8) for x in (sure * (light[:, 1:2] < -0.1), sure))
    return {
        "cast": 0.6 * F.binary_cross_entropy_with_logits(found.cast, lifted / (sure + 1e-6), sure),
        "shadow": weighted_cross_entropy(found.shadow, shadow, trust),
        "scales": sum(scales) / len(scales),
        "first": 2 * (first_error.abs() * -F.max_pool2d(-weight, 4)).mean(),
        "level": 3 * (error.abs() * weight).mean() + 2 * smooth_error.abs().mean(),
        # A wrong tint shows far more than the same error in brightness.
        "tint": 6 * (smooth_error - smooth_error.mean(1, keepdim=True)).abs().mean(),
        "slopes": 1.5 * slope_error(error, weight),
    }


def export_scene(network: SceneNetwork, target: Path) -> None:
    example = torch.zeros(1, 64, 96, 3, dtype=torch.uint8)
    export(network, {"features": example}, ["light", "shadow", "cast"], target)


@click.command(context_settings={"show_default": True})
@click.option("--dsc/--no-dsc", default=True, help="Leave the DSC modules out, for the ablation.")
@side_flag
@run_flags("scene", steps=20_000, rate=2e-3)
@library_flags(signs=3000)
def train(library: Library, run: Run, dsc: bool, side: int) -> None:
    """Train the scene network, and export it beside its checkpoint."""
    network = SceneNetwork(dsc, pretrained=not run.start_from)
    fit(network, partial(draw, library, side=side), losses, run)
    export_scene(network, run.checkpoint.with_suffix(".onnx"))


if __name__ == "__main__":
    train()
