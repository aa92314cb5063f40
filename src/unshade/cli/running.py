"""What the commands that write files share: their flags, and the run itself."""

import sys
from pathlib import Path

import click

from unshade.cli.flags import jobs_flag, together
from unshade.cli.report import FAILED, report
from unshade.errors import UnshadeError
from unshade.files.batch import Existing, run_jobs
from unshade.files.convert import Recipe
from unshade.files.plan import STANDARD_STREAM, is_batch, plan

FORMAT_NAMES = ("jpg", "jpeg", "png", "tif", "tiff", "webp", "avif", "bmp", "gif", "pdf")

file_flags = together(
    click.argument("inputs", nargs=-1, required=True, type=Path, metavar="INPUT..."),
    click.option(
        "-o", "--output", metavar="OUTPUT", help="A file, a folder, or - for standard output."
    ),
    click.option(
        "--format",
        type=click.Choice(FORMAT_NAMES, case_sensitive=False),
        help="Convert to this format.",
    ),
    jobs_flag,
    click.option(
        "--ray",
        metavar="ADDRESS",
        help="Work on the Ray cluster at HOST:PORT or auto; local starts one.",
    ),
    click.option("--overwrite", is_flag=True, help="Replace outputs that exist."),
    click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each output."),
)


def run(
    recipe: Recipe,
    inputs: tuple[Path, ...],
    output: str | None,
    format: str | None,
    jobs: int | None,
    ray: str | None,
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
    if ray is None:
        outcomes = run_jobs(planned, recipe, existing, jobs)
    else:
        from unshade.cluster.dispatch import run_on_cluster

        outcomes = run_on_cluster(planned, recipe, existing, jobs, ray)
    if not report(outcomes, len(planned), batch, as_json):
        sys.exit(FAILED)
