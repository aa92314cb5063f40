"""`unshade`, with no subcommand."""

from typing import Any

import click

from unshade.cli.flags import SETTINGS, password_flag, removal_flags
from unshade.cli.running import file_flags, run
from unshade.files.convert import Recipe
from unshade.options import Options


@click.command(context_settings=SETTINGS, no_args_is_help=True)
@file_flags
@password_flag
@click.version_option(package_name="unshade")
@removal_flags
def remove(options: Options, password: str, **files: Any) -> None:
    """Take the shadows out of photos of text: images, PDFs, or folders of them.

    \b
      unshade photo.jpg                 writes photo.unshaded.jpg
      unshade photo.jpg -o clean.jpg
      unshade photos/ -o cleaned/
      unshade *.jpg -o book.pdf

    Other commands, each with its own --help:

    \b
      unshade mask photo.jpg            writes the shadow mask
      unshade read photo.jpg            prints the text
      unshade teach labels.json -o FILE learns what is not shadow
      unshade serve                     starts the web page
    """
    run(Recipe(options, password=password), **files)
