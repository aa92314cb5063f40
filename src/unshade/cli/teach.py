"""`unshade teach`."""

import os
from pathlib import Path

import click

from unshade import teaching
from unshade.cli.flags import SETTINGS
from unshade.cli.report import say
from unshade.errors import UnshadeError
from unshade.files.atomic import writing
from unshade.files.labels import read_labels


@click.command(context_settings=SETTINGS, no_args_is_help=True)
@click.argument("labels", nargs=-1, required=True, type=Path)
@click.option("-o", "--output", required=True, type=Path, metavar="FILE", help="NAME.guard")
@click.option("--images", type=Path, metavar="FOLDER", help="[default: beside the labels]")
@click.option("--overwrite", is_flag=True, help="Replace the output if it exists.")
def teach(labels: tuple[Path, ...], output: Path, images: Path | None, overwrite: bool) -> None:
    """Teach a guard from about ten boxes round things that were wrongly taken for shadow.

    LABELS are COCO or LabelMe JSON files, or a folder of them. Use the result with --guard FILE.
    """
    if os.path.lexists(output):
        # Without the second check, a slip of the keyboard would replace the labels or a photo.
        if not overwrite:
            raise UnshadeError(f"{output} already exists: pass --overwrite to replace it")
        if output.suffix != ".guard":
            raise UnshadeError(f"{output} already exists, and only a .guard file is replaced")
    guard, before, after = teaching.teach(read_labels(labels, images))
    with writing(output) as partial:
        partial.write_bytes(guard.to_bytes())
    click.echo(
        f"Called shadow in {len(guard.crops)} boxes: {before:.1f}% before, {after:.1f}% after"
    )
    say(f"{output} holds a small crop of the photo round each box: share it as you would those")
