from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.paper import lessons, masks, photos, voc
from benchmarks.paper.variants import SWEEPS
from benchmarks.paper.voc_data import NOVEL
from benchmarks.scenes import EXISTING
from benchmarks.tables import print_table
from unshade.guard.merging import Rule

scenes_argument = click.argument("scenes", type=EXISTING)
weights_option = click.option(
    "--weights", type=Path, default="runs/voc", help="As training.guard.train_voc wrote them."
)


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Run one experiment. docs/paper.md describes the folder SCENES."""


@main.command("voc")
@scenes_argument
@weights_option
@click.option("--seeds", default=3)
def few_shot(scenes: Path, weights: Path, seeds: int) -> None:
    """Ten-shot AP50 on novel classes."""
    print_table(voc.table(scenes / "voc", weights, seeds))


@main.command("masks")
@scenes_argument
@click.option("--count", default=2996)
def generated_masks(scenes: Path, count: int) -> None:
    """Lettering pasted on DSC's masks."""
    print_table(masks.on_detected_masks(scenes, count))


@main.command()
@scenes_argument
def clean_mask(scenes: Path) -> None:
    """Lettering pasted on true masks, beside dropping small pieces."""
    print_table(masks.on_true_masks(scenes))


@main.command()
@scenes_argument
def painted(scenes: Path) -> None:
    """Lettering painted on photos."""
    print_table(photos.painted_tables(scenes, blur=0))
    print_table(photos.defaults(scenes))


@main.command()
@scenes_argument
def blurred(scenes: Path) -> None:
    """The same photos, out of focus."""
    print_table(photos.painted_tables(scenes, blur=2))


@main.command()
@scenes_argument
def real(scenes: Path) -> None:
    """Real lit lettering that DSC calls shadow."""
    print_table(photos.real(scenes))


@main.command()
@scenes_argument
def teach(scenes: Path) -> None:
    """Ten examples of a new symbol."""
    print_table(lessons.table(scenes))


@main.command()
@scenes_argument
@weights_option
@click.option("--plot", type=Path, default="docs/sweeps.png")
def sweeps(scenes: Path, weights: Path, plot: Path) -> None:
    """Plot novel AP50 and BER against alpha, beta and gamma, under the paper's rule."""
    from matplotlib.figure import Figure

    rules = {"none": None} | {
        (name, value): replace(Rule(), **{name: value})
        for name, values in SWEEPS.items()
        for value in values
    }
    cases = masks.with_text(scenes, masks.detected_masks(scenes), 194)
    scores = masks.scores(cases, {key: masks.cleaner(rule) for key, rule in rules.items()})
    curves = {
        "Novel AP50": {
            key: voc.mean_over(voc.ap50(scenes / "voc", weights, rule, 0), NOVEL)
            for key, rule in rules.items()
        },
        "BER on generated masks": {key: score.ber for key, score in scores.items()},
    }
    figure = Figure((9, 4.6), layout="constrained")
    for row, (title, curve) in zip(
        figure.subplots(2, 3, sharex="col", sharey="row"), curves.items(), strict=True
    ):
        row[0].set_ylabel(title)
        for axes, (name, values) in zip(row, SWEEPS.items(), strict=True):
            axes.plot(values, [curve[name, value] for value in values], "o-", label="merging")
            axes.axhline(curve["none"], color="grey", linestyle="--", label="no merging")
            axes.set_xlabel(name)
        print(title, {key: np.round(value, 2).item() for key, value in curve.items()})
    figure.axes[0].legend()
    figure.savefig(plot)


main()
