"""Do one job: read its sources, clean them, write its target."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from unshade.cleaning import clean_encoded, mask_encoded, own_format
from unshade.errors import UnshadeError, blaming
from unshade.files.atomic import writing
from unshade.files.plan import STANDARD_STREAM, Job
from unshade.images.decode import EncodedImage
from unshade.images.formats import PDF, Format, is_pdf
from unshade.options import Options


@dataclass(frozen=True)
class Recipe:
    """What to do with each file of a run.

    Attributes:
        ocr: Whether to make each PDF searchable, in Tesseract's languages `lang`.
        threads: How many pages of one PDF to work on at once.
    """

    options: Options = field(default_factory=Options)
    mask: bool = False
    overlay: bool = False
    password: str = field(default="", repr=False)
    threads: int = 1
    ocr: bool = False
    lang: str | None = None


def _read_image(path: Path) -> EncodedImage | None:
    """Return the image in a file, or None if the file is a PDF."""
    try:
        with path.open("rb") as file:
            return None if is_pdf(file.peek()) else EncodedImage(file)
    except OSError as error:
        raise UnshadeError(f"cannot read it: {error.strerror or error}") from error


def _book_images(sources: tuple[Path, ...]) -> Iterator[tuple[str, EncodedImage]]:
    for path in sources:
        with blaming(str(path)):
            if not (image := _read_image(path)):
                raise UnshadeError("only images can be bound into a PDF; clean PDFs one by one")
        yield str(path), image


def _bind(images: Iterable[tuple[str, EncodedImage]], target: Path, recipe: Recipe) -> None:
    from unshade.files.pdf.book import bind  # importing pikepdf would slow every start

    bind(images, target, recipe.options, recipe.threads)


def _write(data: bytes, target: Path) -> None:
    with writing(target) as partial:
        partial.write_bytes(data)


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


def _clean(sources: tuple[Path, ...], target: Path, format: Format | None, recipe: Recipe) -> None:
    if len(sources) > 1:
        _bind(_book_images(sources), target, recipe)
    elif not (image := _read_image(sources[0])):
        if recipe.mask or format not in (None, PDF):
            raise UnshadeError("a PDF can only be cleaned into another PDF")
        from unshade.files.pdf.scans import clean_pdf

        clean_pdf(sources[0], target, recipe.options, recipe.password, recipe.threads)
    elif recipe.mask:
        _write(mask_encoded(image, format, recipe.options, recipe.overlay), target)
    elif format is PDF:
        _bind([("", image)], target, recipe)
    else:
        _write(clean_encoded(image, format or own_format(image), recipe.options), target)


def _clean_and_recognise(sources: tuple[Path, ...], target: Path, recipe: Recipe) -> None:
    from unshade.files.pdf.searchable import add_text_layer

    with TemporaryDirectory(prefix="unshade-") as folder:
        cleaned = Path(folder, "cleaned.pdf")
        _clean(sources, cleaned, PDF, recipe)
        add_text_layer(cleaned, target, recipe.lang, recipe.password, recipe.threads)


def convert(job: Job, recipe: Recipe) -> None:
    """Write the job's target, whole or not at all.

    Raises:
        UnshadeError: A source cannot be used or the target cannot be written.
    """
    with _staged(job) as (sources, target):
        if recipe.ocr:
            _clean_and_recognise(sources, target, recipe)
        else:
            _clean(sources, target, job.format, recipe)
