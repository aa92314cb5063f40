"""Do one job: read its sources, clean them, write its target."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from unshade.cleaning import clean_encoded, mask_encoded, own_format
from unshade.errors import UnshadeError, blaming
from unshade.files.atomic import writing
from unshade.files.plan import STANDARD_STREAM, Job
from unshade.images.decode import EncodedImage
from unshade.images.formats import PDF, is_pdf
from unshade.options import Options


@dataclass(frozen=True)
class Recipe:
    """What to do with each file of a run.

    Attributes:
        threads: How many pages of one PDF to work on at once.
    """

    options: Options = field(default_factory=Options)
    mask: bool = False
    password: str = field(default="", repr=False)
    threads: int = 1


def _read(path: Path, size: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise UnshadeError(f"cannot read it: {error.strerror or error}") from error


def _book_pages(sources: tuple[Path, ...]) -> Iterator[tuple[str, bytes]]:
    for path in sources:
        name = str(path) if len(sources) > 1 else ""
        with blaming(name):
            data = _read(path)
            if is_pdf(data):
                raise UnshadeError("only images can be bound into a PDF; clean PDFs one by one")
        yield name, data


@contextmanager
def _staged(job: Job) -> Iterator[tuple[tuple[Path, ...], Path]]:
    """Stand private files in for standard input and output, since a PDF needs to seek."""
    if STANDARD_STREAM not in (job.sources[0], job.target):
        yield job.sources, job.target
        return
    with TemporaryDirectory(prefix="unshade-") as folder:
        sources, target = job.sources, job.target
        if sources[0] == STANDARD_STREAM:
            sources = (Path(folder, "input"),)
            sources[0].write_bytes(sys.stdin.buffer.read())
        if target == STANDARD_STREAM:
            target = Path(folder, "output")
        yield sources, target
        if job.target == STANDARD_STREAM:
            with target.open("rb") as result:
                shutil.copyfileobj(result, sys.stdout.buffer)
            sys.stdout.buffer.flush()


def convert(job: Job, recipe: Recipe) -> None:
    """Write the job's target, whole or not at all.

    Raises:
        UnshadeError: A source cannot be used or the target cannot be written.
    """
    with _staged(job) as (sources, target):
        if len(sources) == 1 and is_pdf(_read(sources[0], 1024)):
            if recipe.mask or job.format not in (None, PDF):
                raise UnshadeError("a PDF can only be cleaned into another PDF")
            from unshade.files.pdf.scans import clean_pdf

            clean_pdf(sources[0], target, recipe.options, recipe.password, recipe.threads)
        elif job.format is PDF and not recipe.mask:
            from unshade.files.pdf.book import bind

            bind(_book_pages(sources), target, recipe.options, recipe.threads)
        else:
            source = EncodedImage(_read(sources[0]))
            if recipe.mask:
                result = mask_encoded(source, job.format)
            else:
                result = clean_encoded(source, job.format or own_format(source), recipe.options)
            with writing(target) as partial:
                partial.write_bytes(result)
