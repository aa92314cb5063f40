"""The guard's first stage: `python -m training.guard.train --help`."""

from functools import partial

import click

from training.generate.chance import Rng
from training.generate.marks import SYMBOLS
from training.generate.scenes import Library
from training.guard.network import detector, export_detector, losses, padded
from training.guard.samples import make_mistake
from training.loop import Run, Sample, fit, run_flags
from training.scene.library import library_flags
from training.scene.train import SHAPE, side_flag
from unshade.guard.planes import planes
from unshade.guard.shipped import LETTERING

CLASSES = 2 + SYMBOLS  # background, lettering, then symbols


def draw(library: Library, rng: Rng, number: int, side: int = SHAPE[0]) -> Sample:
    mistake = make_mistake(rng, library, (side, side))
    return {
        "planes": planes(mistake.photo, mistake.mask),
        "strokes": mistake.strokes,
        "stroke_weight": mistake.stroke_weight,
        **padded(mistake.boxes, mistake.kinds + 1),
    }


@click.command(context_settings={"show_default": True})
@side_flag
@run_flags("guard", steps=8000, rate=1.5e-3)
@library_flags(signs=0)
def train(library: Library, run: Run, side: int) -> None:
    """Train the whole detector on generated lettering and symbols, and export it."""
    model = detector(CLASSES, pretrained=not run.start_from)
    fit(
        model,
        partial(draw, library, side=side),
        partial(losses, lettering=LETTERING),
        run,
        backbone_share=0.7,
    )
    export_detector(model, run.checkpoint.with_suffix(""))


if __name__ == "__main__":
    train()
