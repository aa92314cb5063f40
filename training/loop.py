"""The training loop that every model shares: on a CPU or a GPU, resumable at any checkpoint."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from training.export import load_weights
from training.optimiser import Optimiser
from unshade.cli.flags import together

SAVE_EVERY = 250
SETTLING = 300  # samples
WARM_UP = 0.02  # of a run
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
EXISTING = click.Path(exists=True, path_type=Path)

Batch = dict[str, Tensor]
Sample = dict[str, np.ndarray]
Losses = Callable[[Any, Batch], dict[str, Tensor]]


@dataclass(frozen=True)
class Run:
    checkpoint: Path
    start_from: Sequence[Path]
    steps: int
    minutes: float
    batch: int
    rate: float
    seed: int
    workers: int


def run_flags(name: str, steps: int, rate: float) -> Callable[..., Any]:
    """Add the flags of a `Run` to a command, which gets them as one argument, `run`."""
    flags = [
        click.option(
            "--checkpoint", type=Path, default=f"runs/{name}.pt", help="Resumed if it exists."
        ),
        click.option(
            "--start-from",
            type=EXISTING,
            multiple=True,
            help="A checkpoint, or each ONNX file, to go on from.",
        ),
        click.option("--steps", default=steps),
        click.option("--minutes", default=np.inf, help="Fit the schedule into this time instead."),
        click.option("--batch", default=48),
        click.option("--rate", default=rate, help="The peak learning rate."),
        click.option("--seed", default=0),
        click.option("--workers", default=1, help="Processes that generate samples."),
    ]

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def with_run(**given: Any) -> None:
            run = Run(**{field.name: given.pop(field.name) for field in fields(Run)})
            torch.manual_seed(run.seed)
            cv2.setNumThreads(0)
            command(run=run, **given)

        return together(*flags)(with_run)

    return decorate


def _packed(array: np.ndarray) -> Tensor:
    """Float images travel in 16 bits: moving them between processes costs more than making them."""
    tensor = torch.as_tensor(np.array(array, copy=None, order="C"))
    return tensor.half() if tensor.is_floating_point() and tensor.ndim == 3 else tensor


def _unpacked(batch: Batch) -> Batch:
    moved = {name: part.to(DEVICE, non_blocking=True) for name, part in batch.items()}
    return {
        name: part.float() if part.is_floating_point() else part for name, part in moved.items()
    }


@dataclass(frozen=True)
class Batches(Dataset):
    """Each batch depends only on the seed and its number, so a run can resume anywhere."""

    draw: Callable[[np.random.Generator, int], Sample]  # from chance and the batch's number
    seed: int
    size: int

    def __getitem__(self, number: int) -> Batch:
        rng = np.random.default_rng([self.seed, number])
        samples = [self.draw(rng, number) for _ in range(self.size)]
        return {name: torch.stack([_packed(s[name]) for s in samples]) for name in samples[0]}


def low_precision() -> torch.autocast:
    """bfloat16, where the processor has it; elsewhere it is many times slower than float32."""
    native = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=native)


def rate_factor(progress: float) -> float:
    return min(1, progress / WARM_UP + 0.01, (1 - progress) / 0.7)


def fit(
    network: nn.Module,
    draw: Callable[[np.random.Generator, int], Sample],
    losses: Losses,
    run: Run,
    backbone_share: float = 0.25,
) -> None:
    """Train `network` in place. A pretrained backbone learns at `backbone_share` of the rate."""
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    network.to(DEVICE, memory_format=torch.channels_last).train()
    optimiser, step, seconds = Optimiser(network, backbone_share), 0, 0.0
    if run.checkpoint.exists():
        saved = torch.load(run.checkpoint, DEVICE)
        network.load_state_dict(saved["network"])
        optimiser.load_state_dict(saved["optimiser"])
        step, seconds = saved["step"], saved["seconds"]
    else:
        for source in run.start_from:
            load_weights(network, source)
    loader = DataLoader(
        Batches(draw, run.seed, run.batch),
        batch_size=None,
        sampler=range(step, run.steps),
        num_workers=run.workers,
        pin_memory=DEVICE.type == "cuda",
    )
    history: list[Tensor] = []
    progress, started = max(step / run.steps, seconds / 60 / run.minutes), None
    for batch in loader if progress < 1 else ():
        terms = losses(network, _unpacked(batch))
        values = torch.stack([term.float() for term in terms.values()])
        values.sum().backward()
        optimiser.step(run.rate * rate_factor(progress))
        history.append(values.detach())
        started = started or time.monotonic() - seconds  # the first step is mostly start-up
        step, seconds = step + 1, time.monotonic() - started
        progress = max(step / run.steps, seconds / 60 / run.minutes)
        if step % SAVE_EVERY == 0 or progress >= 1:
            _log(step, seconds, list(terms), history)
            state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            _save(run, state | {"step": step, "seconds": seconds})
        if progress >= 1:
            break
    _settle(network, Batches(draw, run.seed + 1, run.batch), losses)


@torch.no_grad()
def _settle(network: nn.Module, batches: Batches, losses: Losses) -> None:
    """Average the batch norms' statistics, which in training follow only the last few batches."""
    norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
    for layer in norms:
        layer.momentum = None
        layer.num_batches_tracked.zero_()
    for number in range(SETTLING // batches.size + 1 if norms else 0):
        losses(network, _unpacked(batches[number]))
    network.eval()


def _log(step: int, seconds: float, names: Sequence[str], history: list[Tensor]) -> None:
    means = torch.stack(history).mean(0)
    history.clear()
    print(step, f"{seconds:.0f}s", *map("{} {:.4f}".format, names, means.tolist()), flush=True)
    if not means.isfinite().all():
        raise FloatingPointError("the loss is not finite: resume with a lower --rate")


def _save(run: Run, state: dict[str, Any]) -> None:
    run.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    partial = run.checkpoint.with_suffix(".part")
    torch.save(state | {"run": {name: str(value) for name, value in asdict(run).items()}}, partial)
    partial.replace(run.checkpoint)
