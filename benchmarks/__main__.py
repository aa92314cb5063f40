from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import unshade
from benchmarks import speed
from benchmarks.folders import load
from benchmarks.peers import PEERS, Method
from benchmarks.quality import page_masks, quality
from benchmarks.sheet import write_sheet
from benchmarks.tables import print_table

PARTS = ("quality", "sheet", "speed", "files")
METHODS: dict[str, Method] = {
    "Untouched": lambda photo: photo,
    "unshade": unshade.remove,
    "unshade, scan look": partial(unshade.remove, look="scan"),
    **PEERS,
}


@click.command(context_settings={"show_default": True})
@click.argument("pages", type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(PARTS), multiple=True, default=PARTS)
@click.option("--sheet", type=Path, default="runs/contact-sheet.jpg")
def main(pages: Path, only: tuple[str, ...], sheet: Path) -> None:
    """Measure unshade beside its peers. docs/benchmarks.md describes the folder PAGES."""
    photos = sorted((pages / "photos").iterdir())
    large = max(photos, key=lambda path: load(path).size)
    if "quality" in only:
        print_table(quality(pages, METHODS))
        print_table(page_masks(pages))
    with TemporaryDirectory() as scratch:
        if "speed" in only:
            print_table(speed.arrays(load(large)))
            print_table(speed.command(large, Path(scratch)))
        if "files" in only:
            print_table(speed.folder(large, Path(scratch)))
            print_table(speed.large_inputs(large, Path(scratch)))
    if "sheet" in only:
        write_sheet(photos, METHODS, sheet)
        print(f"Contact sheet: {sheet}")


main()
