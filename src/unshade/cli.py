"""The `unshade` command."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click
from PIL import Image

from unshade.errors import UnshadeError
from unshade.files.batch import Existing, run_jobs
from unshade.files.convert import Recipe
from unshade.files.plan import STANDARD_STREAM, is_batch, plan
from unshade.options import Look, Options, Subject
from unshade.report import report, say

FAILED, MISUSED, INTERRUPTED = 1, 2, 130
SETTINGS = {"help_option_names": ["-h", "--help"], "show_default": True}
FORMAT_NAMES = ("jpg", "jpeg", "png", "tif", "tiff", "webp", "avif", "bmp", "gif", "pdf")


def file_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that every command that writes files has."""
    for option in reversed(
        [
            click.argument("inputs", nargs=-1, required=True, type=Path, metavar="INPUT..."),
            click.option(
                "-o",
                "--output",
                metavar="OUTPUT",
                help="A file, a folder, or - for standard output.",
            ),
            click.option(
                "--subject",
                type=click.Choice(get_args(Subject)),
                default=Options.subject,
                help="What the photos show.",
            ),
            click.option(
                "--format",
                type=click.Choice(FORMAT_NAMES, case_sensitive=False),
                help="Convert to this format.",
            ),
            click.option(
                "--jobs",
                type=click.IntRange(min=1),
                metavar="N",
                help="Cores to use.  [default: all]",
            ),
            click.option("--overwrite", is_flag=True, help="Replace outputs that exist."),
            click.option(
                "--json", "as_json", is_flag=True, help="Print a line of JSON for each output."
            ),
        ]
    ):
        command = option(command)
    return command


def _run(
    recipe: Recipe,
    inputs: tuple[Path, ...],
    output: str | None,
    format: str | None,
    jobs: int | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    planned = plan(inputs, output, format and f".{format}", recipe.mask)
    if planned[0].target == STANDARD_STREAM and (as_json or sys.stdout.isatty()):
        raise UnshadeError(
            "standard output is "
            + ("taken by --json" if as_json else "a terminal")
            + ": pass -o FILE"
        )
    batch = is_batch(inputs) and planned[0].target != Path(output or "")
    existing: Existing = "overwrite" if overwrite else "skip" if batch else "refuse"
    if not report(run_jobs(planned, recipe, existing, jobs), len(planned), batch, as_json):
        sys.exit(FAILED)


@click.command(context_settings=SETTINGS, no_args_is_help=True)
@file_options
@click.option(
    "--look",
    type=click.Choice(get_args(Look)),
    default=Options.look,
    help="As if evenly lit, or white paper and dark ink.",
)
@click.option("--strength", default=Options.strength, metavar="X", help="From 0 (no change) to 1.")
@click.option(
    "--password",
    default="",
    envvar="UNSHADE_PASSWORD",
    show_envvar=True,
    show_default=False,
    metavar="P",
    help="For encrypted PDFs.",
)
@click.version_option(package_name="unshade")
def remove(subject: Subject, look: Look, strength: float, password: str, **files: Any) -> None:
    """Take the shadows out of photos of text: images, PDFs, or folders of them.

    \b
      unshade photo.jpg                 writes photo.unshaded.jpg
      unshade photo.jpg -o clean.jpg
      unshade photos/ -o cleaned/
      unshade *.jpg -o book.pdf
      unshade mask photo.jpg            writes the shadow mask; see unshade mask --help
    """
    _run(Recipe(Options(subject, look, strength), password=password), **files)


@click.command(context_settings=SETTINGS, no_args_is_help=True)
@file_options
def mask(subject: Subject, **files: Any) -> None:
    """Write each image's cast shadows in white on black, by default to photo.mask.png."""
    _run(Recipe(Options(subject), mask=True), **files)


SUBCOMMANDS = {"mask": mask}


def main() -> None:
    # This process is ours: unshade checks its own pixel limit, and reports each fault once.
    Image.MAX_IMAGE_PIXELS = None
    warnings.filterwarnings("ignore", module="PIL|pikepdf")
    name, command = "unshade", remove
    if len(sys.argv) > 1 and sys.argv[1] in SUBCOMMANDS:
        name, command = f"unshade {sys.argv[1]}", SUBCOMMANDS[sys.argv.pop(1)]
    try:
        command.main(prog_name=name, standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(MISUSED)
    except UnshadeError as error:
        say(str(error))
        sys.exit(MISUSED)
    except click.Abort:
        say("interrupted: run the same command again to carry on")
        sys.exit(INTERRUPTED)
