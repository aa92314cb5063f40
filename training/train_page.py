"""Train the page network on generated photos: `python -m training.train_page --help`."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F  # noqa: N812

from training.export_page import load_exported
from training.generate.blocks import Stock
from training.generate.chance import Shape, pick
from training.page_batches import Batch, Batches
from training.page_network import PageNetwork

SHARDS = 2  # a step's batches, one to a thread; fixed so that any machine takes the same steps
SHARD_SIZE = 4
SAVE_EVERY = 250
EXISTING = click.Path(exists=True, path_type=Path)


def losses(network: PageNetwork, batch: Batch, bfloat16: bool) -> dict[str, Tensor]:
    with torch.autocast("cpu", enabled=bfloat16):
        light, shadow, trust, uneven = network(batch.features)
    error, weight = light - batch.light, batch.weight
    # Which paper counts as best lit is a matter of taste; whether the page comes out even is not.
    offset = (error * weight).sum((2, 3), keepdim=True) / weight.sum((2, 3), keepdim=True)
    level = ((error - offset).abs() * weight).mean() + 0.3 * offset.abs().mean()
    # A wrong tint shows far more than the same error in brightness.
    tint = error - offset - (error - offset).mean(dim=1, keepdim=True)
    tint = (tint.abs() * weight).mean()
    slopes = torch.zeros(())
    for _ in range(3):
        slopes = slopes + (error.diff(dim=2).abs() * weight[:, :, 1:]).mean()
        slopes = slopes + (error.diff(dim=3).abs() * weight[..., 1:]).mean()
        error, weight = F.avg_pool2d(error, 3), F.avg_pool2d(weight, 3)
    detail = F.interpolate(trust, scale_factor=2.0) * batch.detail
    return {
        "level": level,
        "tint": 1.5 * tint,
        "slopes": slopes,
        "detail": 3 * F.l1_loss(detail, batch.light_detail),
        "shadow": 0.03 * F.binary_cross_entropy_with_logits(shadow, batch.shadow, batch.weight),
        "uneven": 0.04 * F.binary_cross_entropy_with_logits(uneven, batch.uneven),
    }


def photo_shape(number: int, progress: float) -> Shape:
    """Start on small photos, which are quick, and end on the size that the network will meet."""
    rng = np.random.default_rng(number)
    small = [(192, 256), (192, 288), (224, 288), (224, 320)]
    full = [(288, 384), (320, 448), (256, 448), (288, 416), (352, 352), (224, 512)]
    share_full = np.interp(progress, [0, 0.6, 0.9], [0.08, 0.2, 0.85])
    return pick(rng, full if rng.random() < share_full else small)[:: pick(rng, [1, -1])]


def rate_factor(step: int, steps: int) -> float:
    return min(1, (step + 1) / 200, (1 - step / steps) / 0.7)


class Trainer:
    """Muon for the inner weight matrices, which it trains in fewer steps, and Adam for the rest."""

    def __init__(self, network: PageNetwork) -> None:
        self.parameters = list(network.parameters())
        self.views = [self._as_matrix(parameter.detach()) for parameter in self.parameters]
        inner = [view for view in self.views if view.ndim == 2 and len(view) >= 16]
        rest = [view for view in self.views if view.ndim < 2 or len(view) < 16]
        self.optimisers = [
            torch.optim.Muon(inner, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
            torch.optim.Adam(rest, betas=(0.9, 0.99)),
        ]

    @staticmethod
    def _as_matrix(tensor: Tensor) -> Tensor:
        # Channels-last kernels flatten without a copy, so updating the matrix updates the kernel.
        return tensor.permute(0, 2, 3, 1).flatten(1) if tensor.ndim == 4 else tensor

    def step(self, shard_gradients: list[tuple[Tensor, ...]], rate: float) -> None:
        for view, *gradients in zip(self.views, *shard_gradients, strict=True):
            view.grad = self._as_matrix(sum(gradients[1:], gradients[0]))
        torch.nn.utils.clip_grad_norm_(self.views, 1.0, error_if_nonfinite=True)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()


@click.command(context_settings={"show_default": True})
@click.argument("pictures", type=EXISTING)
@click.option("--checkpoint", type=Path, default="runs/page.pt", help="Resumed if it exists.")
@click.option("--start-from", type=EXISTING, help="An exported network to train on from.")
@click.option("--steps", default=40_000)
@click.option("--rate", default=2e-3, help="The peak learning rate.")
@click.option("--seed", default=0)
@click.option("--fonts", type=EXISTING, default="/usr/share/fonts")
@click.option(
    "--bfloat16/--float32", default=True, help="bfloat16 is faster only if the CPU has it."
)
def train(
    pictures: Path,
    checkpoint: Path,
    start_from: Path | None,
    steps: int,
    rate: float,
    seed: int,
    fonts: Path,
    bfloat16: bool,
) -> None:
    """Train the page network. PICTURES is a folder of CC0 photos to print on its pages."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    network = PageNetwork().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    trainer, first_step = Trainer(network), 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["network"])
        for optimiser, state in zip(trainer.optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        first_step = saved["step"]
    elif start_from:
        network.load_state_dict(load_exported(start_from))
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    batches = Batches(Stock.load(fonts, pictures), seed)

    def make(step: int, shard: int) -> Batch:
        return batches.make(step * SHARDS + shard, SHARD_SIZE, photo_shape(step, step / steps))

    def backward(batch: Batch) -> tuple[tuple[Tensor, ...], dict[str, float]]:
        terms = losses(network, batch, bfloat16)
        gradients = torch.autograd.grad(torch.stack(list(terms.values())).sum(), trainer.parameters)
        return gradients, {name: term.item() for name, term in terms.items()}

    history, started = [], time.monotonic()
    with ThreadPoolExecutor(SHARDS, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        upcoming = [pool.submit(make, first_step, shard) for shard in range(SHARDS)]
        for step in range(first_step, steps):
            running = [pool.submit(backward, batch.result()) for batch in upcoming]
            upcoming = [pool.submit(make, step + 1, shard) for shard in range(SHARDS)]
            results = [job.result() for job in running]
            trainer.step([gradients for gradients, _ in results], rate * rate_factor(step, steps))
            history += [terms for _, terms in results]
            if (step + 1) % SAVE_EVERY == 0 or step + 1 == steps:
                state = {
                    "network": network.state_dict(),
                    "optimisers": [optimiser.state_dict() for optimiser in trainer.optimisers],
                    "step": step + 1,
                    "settings": {"steps": steps, "rate": rate, "seed": seed},
                }
                torch.save(state, checkpoint.with_suffix(".part"))
                checkpoint.with_suffix(".part").replace(checkpoint)
                means = (f"{name} {np.mean([h[name] for h in history]):.4f}" for name in history[0])
                print(step + 1, f"{time.monotonic() - started:.0f}s", *means, flush=True)
                history = []


if __name__ == "__main__":
    train()
