"""Train the page network on generated photos: `python -m training.page.train --help`."""

from pathlib import Path

import click
import torch
from torch import Tensor
from torch.nn import functional as F  # noqa: N812

from training.export import export
from training.generate.blocks import Stock
from training.layers import slope_error
from training.loop import EXISTING, Batch, Run, fit, low_precision, run_flags
from training.page.network import PageNetwork
from training.page.samples import Photos
from unshade.light.features import PLANES


def losses(network: PageNetwork, batch: Batch) -> dict[str, Tensor]:
    with low_precision():
        light, shadow, trust, uneven = network(
            batch["features"].contiguous(memory_format=torch.channels_last)
        )
    error, weight = light - batch["light"], batch["weight"]
    # Which paper counts as best lit is a matter of taste; whether the page comes out even is not.
    offset = (error * weight).sum((2, 3), keepdim=True) / weight.sum((2, 3), keepdim=True)
    level = ((error - offset).abs() * weight).mean() + 0.3 * offset.abs().mean()
    # A wrong tint shows far more than the same error in brightness.
    tint = error - offset - (error - offset).mean(dim=1, keepdim=True)
    detail = F.interpolate(trust, scale_factor=2.0) * batch["detail"]
    return {
        "level": level,
        # Pictures and panels are a small share of the pixels, and hold most of the large errors.
        "large": 1.5 * (((error - offset).square() * weight).mean((1, 2, 3)) + 1e-5).sqrt().mean(),
        "tint": 1.5 * (tint.abs() * weight).mean(),
        "slopes": slope_error(error, weight),
        "detail": 3 * F.l1_loss(detail, batch["light_detail"]),
        "shadow": 0.05 * F.binary_cross_entropy_with_logits(shadow, batch["shadow"], weight),
        "uneven": 0.04 * F.binary_cross_entropy_with_logits(uneven, batch["uneven"]),
    }


def export_page(network: PageNetwork, target: Path) -> None:
    inputs = {"features": torch.zeros(1, PLANES, 64, 96)}
    outputs = ["light", "shadow", "trust", "uneven"]
    export(network, inputs, outputs, target, {"features": {2: "height", 3: "width"}})


@click.command(context_settings={"show_default": True})
@click.argument("pictures", type=EXISTING)
@click.option("--fonts", type=EXISTING, default="/usr/share/fonts")
@run_flags("page", steps=20_000, rate=1e-3)
def train(pictures: Path, fonts: Path, run: Run) -> None:
    """Train the page network, and export it. PICTURES holds CC0 photos to print on its pages."""
    network = PageNetwork()
    fit(network, Photos(Stock.load(fonts, pictures), run.seed).draw, losses, run)
    export_page(network, run.checkpoint.with_suffix(".onnx"))


if __name__ == "__main__":
    train()
