"""Shadow detection and removal on real scenes: `python -m benchmarks.scenes --help`."""

from collections.abc import Callable, Iterator
from pathlib import Path

import click
import numpy as np

import unshade
from benchmarks import speed
from benchmarks.folders import load, paired
from benchmarks.metrics import MaskScore, psnr
from benchmarks.tables import Row, print_table
from unshade.light.estimate import enlarged
from unshade.light.pipeline import evenly_lit
from unshade.light.scene import estimate_scene
from unshade.light.shrink import shrink

HARMLESS = 60  # dB; a photo that comes back better than this counts as this
EXISTING = click.Path(exists=True, path_type=Path)
Folders = tuple[Path, Path]
Step = Callable[[np.ndarray], np.ndarray]


def true_mask(path: Path) -> np.ndarray:
    return load(path)[..., 0] > 127


def detection(folders: Folders, detect: Step) -> MaskScore:
    return MaskScore.of((detect(load(photo)), true_mask(mask)) for photo, mask in paired(*folders))


def removal(folders: Folders, remove: Step) -> float:
    return float(
        np.mean([psnr(remove(load(photo)), load(free)) for photo, free in paired(*folders)])
    )


def harm(folder: Path, remove: Step) -> str:
    scores = {
        path.stem: min(HARMLESS, psnr(remove(photo := load(path)), photo))
        for path in folder.iterdir()
    }
    worst = min(scores, key=scores.__getitem__)
    return f"{np.mean(list(scores.values())):.1f} (worst {scores[worst]:.1f}, {worst})"


def network_alone(file: Path) -> tuple[Step, Step]:
    name = str(file.resolve().with_suffix(""))

    def remove(photo: np.ndarray) -> np.ndarray:
        small = shrink(photo)
        return evenly_lit(photo, small, estimate_scene(small, name), "natural", 1)

    return lambda photo: enlarged(estimate_scene(shrink(photo), name).shadow, photo.shape), remove


def choices(pages: tuple[Path, ...], scenes: list[Path]) -> Iterator[Row]:
    yield "Subject", "Chosen rightly", "Chosen wrongly"
    for subject, folders in ("page", pages), ("scene", scenes):
        files = [file for folder in folders for file in sorted(folder.iterdir())]
        wrong = [f.stem for f in files if unshade.detect(load(f), guard=False).subject != subject]
        yield subject, f"{len(files) - len(wrong)} of {len(files)}", ", ".join(wrong)


def taken_for_pages(masks: Folders) -> Iterator[Row]:
    """A sign may go to whichever model serves it better, so score both on each."""
    yield "Taken for a page", "BER as a page", "BER as a scene"
    for file, mask in paired(*masks):
        if unshade.detect(photo := load(file)).subject == "page":
            found = (unshade.detect(photo, subject=name).mask for name in ("page", "scene"))
            yield file.stem, *(f"{MaskScore.of([(m, true_mask(mask))]).ber:.2f}" for m in found)


@click.command()
@click.option("--masks", type=(EXISTING, EXISTING), required=True, metavar="PHOTOS MASKS")
@click.option("--pairs", type=(EXISTING, EXISTING), required=True, metavar="SHADOWED FREE")
@click.option(
    "--pages", type=EXISTING, multiple=True, help="Pages, to check the choice of subject."
)
@click.option("--network", type=EXISTING, multiple=True, help="Score these ONNX files instead.")
def main(
    masks: Folders, pairs: Folders, pages: tuple[Path, ...], network: tuple[Path, ...]
) -> None:
    """Score unshade, with its default settings, on folders laid out as in SBU and SRD or ISTD."""
    methods = {file.name: network_alone(file) for file in network} or {
        "Untouched": (lambda photo: np.zeros(photo.shape[:2], bool), lambda photo: photo),
        "unshade": (lambda photo: unshade.detect(photo).mask, unshade.remove),
    }
    rows = [
        (
            name,
            *detection(masks, detect).row(),
            f"{removal(pairs, remove):.2f}",
            harm(pairs[1], remove),
        )
        for name, (detect, remove) in methods.items()
    ]
    print_table([("Method", *MaskScore.HEADER, "Pairs, PSNR", "Shadow-free, PSNR"), *rows])
    if pages:
        print_table(choices(pages, [masks[0], *pairs]))
        print_table(taken_for_pages(masks))
    if not network:
        print_table(speed.scene(load(min(pairs[0].iterdir()))))


if __name__ == "__main__":
    main()
