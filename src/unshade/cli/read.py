"""`unshade read`."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import click

from unshade.cli.flags import SETTINGS, jobs_flag, lang_flag, password_flag, removal_flags
from unshade.cli.report import FAILED, say
from unshade.errors import UnshadeError
from unshade.files.failures import cause_of
from unshade.files.parallel import in_order, share_cores
from unshade.files.plan import STANDARD_STREAM, Found, find_inputs, is_batch
from unshade.images.formats import PDF, TIFF, named_format
from unshade.ocr import OCR_LOOK, Engine, Reader, Reading, read_file
from unshade.options import Options


def _readings(
    files: Sequence[Found], reader: Reader, password: str, cores: int | None
) -> Iterator[Reading | str]:
    """Yield each file's text, or why it has none."""
    paged = any(named_format(found.path) in (PDF, TIFF) for found in files)
    files_at_once, spare = share_cores(cores, len(files), paged)

    def attempt(found: Found) -> Reading | str:
        try:
            if found.problem:
                raise UnshadeError(found.problem)
            if found.path == STANDARD_STREAM:
                return read_file(sys.stdin.buffer.read(), reader, password, spare)
            with found.path.open("rb") as file:
                return read_file(file if file.seekable() else file.read(), reader, password, spare)
        except Exception as error:
            return cause_of(error)

    return in_order(attempt, files, files_at_once)


def _json_line(name: str, result: Reading | str) -> str:
    if isinstance(result, str):
        return json.dumps({"input": name, "text": None, "pages": [], "error": result})
    return json.dumps({"input": name, **result.to_dict(), "error": None})


@click.command(
    context_settings=SETTINGS | {"default_map": {"look": OCR_LOOK}}, no_args_is_help=True
)
@click.argument("inputs", nargs=-1, required=True, type=Path, metavar="INPUT...")
@click.option(
    "--engine",
    type=click.Choice(get_args(Engine)),
    default=Reader.engine,
    help="RapidOCR reads Chinese and English; for other languages, Tesseract.",
)
@lang_flag
@click.option(
    "--json",
    "as_json",
    is_flag=True,
    help="Print a line of JSON for each input, with boxes and confidences.",
)
@jobs_flag
@password_flag
@removal_flags
def read(
    inputs: tuple[Path, ...],
    engine: Engine,
    lang: str | None,
    as_json: bool,
    jobs: int | None,
    password: str,
    options: Options,
) -> None:
    """Take the shadows out of images, PDFs or folders of them, and print their text."""
    reader = Reader(options, engine, lang)
    files, headed, failed = find_inputs(inputs), is_batch(inputs), False
    readings = _readings(files, reader, password, jobs)
    for found, result in zip(files, readings, strict=True):
        name = os.fspath(found.path)
        if isinstance(result, str):
            say(f"{name}: {result}")
            failed = True
        if as_json:
            click.echo(_json_line(name, result))
        elif isinstance(result, Reading):
            heading = f"==> {name if name.isprintable() else ascii(name)} <==\n" if headed else ""
            # As bytes: a Windows pipe would otherwise take a code page that has no Chinese.
            click.echo(f"{heading}{result.text}".encode(), nl=bool(result.text))
    if failed:
        sys.exit(FAILED)
