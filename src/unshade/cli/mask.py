"""`unshade mask`."""

from typing import Any

import click

from unshade.cli.flags import SETTINGS, detection_flags
from unshade.cli.running import file_flags, run
from unshade.files.convert import Recipe
from unshade.options import Options


@click.command(context_settings=SETTINGS, no_args_is_help=True)
@file_flags
@click.option(
    "--overlay",
    is_flag=True,
    help="Show the shadows in red on the photo, and outline the guarded text.",
)
@detection_flags
def mask(options: Options, overlay: bool, **files: Any) -> None:
    """Write each image's cast shadows in white on black, by default to photo.mask.png."""
    run(Recipe(options, mask=True, overlay=overlay), **files)
