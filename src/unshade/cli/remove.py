"""`unshade`, with no subcommand."""

from pathlib import Path
from typing import Any

import click

from unshade.cli.flags import SETTINGS, lang_flag, password_flag, removal_flags
from unshade.cli.running import file_flags, run
from unshade.errors import UnshadeError
from unshade.files.convert import Recipe
from unshade.images.formats import PDF, named_format
from unshade.ocr import tesseract
from unshade.ocr.installing import require
from unshade.options import Options


def _searchable_format(format: str | None, output: str | None) -> str:
    if format not in (None, "pdf") or named_format(Path(output or "")) not in (None, PDF):
        raise UnshadeError("--ocr writes PDFs; for plain text, run unshade read")
    return "pdf"


@click.command(context_settings=SETTINGS, no_args_is_help=True)
@file_flags
@click.option("--ocr", is_flag=True, help="Write searchable PDFs, through OCRmyPDF.")
@lang_flag
@password_flag
@click.version_option(package_name="unshade")
@removal_flags
def remove(options: Options, ocr: bool, lang: str | None, password: str, **files: Any) -> None:
    """Take the shadows out of photos of text: images, PDFs, or folders of them.

    \b
      unshade photo.jpg                 writes photo.unshaded.jpg
      unshade photo.jpg -o clean.jpg
      unshade photos/ -o cleaned/
      unshade *.jpg -o book.pdf --ocr

    Other commands, each with its own --help:

    \b
      unshade mask photo.jpg            writes the shadow mask
      unshade read photo.jpg            prints the text
      unshade teach labels.json -o FILE learns what is not shadow
      unshade serve                     starts the web page
    """
    if ocr:
        files["format"] = _searchable_format(files["format"], files["output"])
        require("ocrmypdf")
        tesseract.check(lang)
    elif lang:
        raise UnshadeError("--lang is for --ocr")
    run(Recipe(options, password=password, ocr=ocr, lang=lang), **files)
