"""A plugin for OCRmyPDF: `ocrmypdf --plugin unshade.ocrmypdf in.pdf out.pdf`.

It has no entry point, which would load it into every run of OCRmyPDF.
"""

import os
from argparse import ArgumentParser
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar, get_args

from ocrmypdf import (
    BadArgsError,
    InputFileError,
    OcrEngine,
    OcrOptions,
    OrientationConfidence,
    PageContext,
    PdfContext,
    hookimpl,
)
from PIL import Image

from unshade.errors import UnshadeError
from unshade.files.pdf.scans import clean_pdf
from unshade.images.pil import from_pil
from unshade.ocr import OCR_LOOK
from unshade.ocr.margins import flattened, prepared
from unshade.options import Look, Options, Subject

T = TypeVar("T")


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("unshade", "Take shadows out of what OCR sees").add_argument
    add("--unshade-visible", action="store_true", help="Clean the visible pages too.")
    add("--unshade-look", choices=get_args(Look), help="The look of the visible pages.")
    add("--unshade-strength", type=float, metavar="X", help="From 0 (no change) to 1.")
    add("--unshade-subject", choices=get_args(Subject), help="What the visible pages show.")
    add("--unshade-guard", metavar="FILE", help="A guard from unshade teach.")
    add(
        "--unshade-no-guard",
        dest="unshade_guard",
        action="store_const",
        const=False,
        help="Let lettering be taken for shadow.",
    )


def _removal(options: OcrOptions) -> Options:
    # Through `ocrmypdf.ocr`, an option that was not passed is absent.
    given = {
        field.name: getattr(options, f"unshade_{field.name}", None) for field in fields(Options)
    }
    chosen: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    return Options(**chosen)


@hookimpl
def check_options(options: OcrOptions) -> None:
    try:
        _removal(options)
    except UnshadeError as error:
        raise BadArgsError(f"unshade: {error}") from error


def for_ocr(image: Image.Image, options: OcrOptions) -> Image.Image:
    if image.mode == "1":  # most scans are, and need not even be decoded
        return image
    removal = replace(_removal(options), subject="page", look=OCR_LOOK)
    cleaned = Image.fromarray(prepared(flattened(from_pil(image)), removal))
    cleaned.info["dpi"] = image.info["dpi"]
    return cleaned


@hookimpl(wrapper=True)  # so that other filters, such as Tesseract's size limit, still apply
def filter_ocr_image(
    page: PageContext, image: Image.Image
) -> Generator[None, Image.Image | None, Image.Image]:
    return for_ocr((yield) or image, page.options)


class _Engine:
    """An OCR engine that also judges a page's rotation and skew without the shadow."""

    def __init__(self, engine: OcrEngine) -> None:
        self._engine = engine

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def __str__(self) -> str:
        return str(self._engine)

    def get_orientation(self, input_file: Path, options: OcrOptions) -> OrientationConfidence:
        with _cleaned_copy(input_file, options) as cleaned:
            return self._engine.get_orientation(cleaned, options)

    def get_deskew(self, input_file: Path, options: OcrOptions) -> float:
        with _cleaned_copy(input_file, options) as cleaned:
            return self._engine.get_deskew(cleaned, options)


@contextmanager
def _cleaned_copy(file: Path, options: OcrOptions) -> Iterator[Path]:
    copy = file.with_suffix(".unshaded.tif")  # uncompressed, since it is read once
    try:
        with Image.open(file) as image:
            for_ocr(image, options).save(copy, dpi=image.info["dpi"])
        yield copy
    finally:
        copy.unlink(missing_ok=True)


@hookimpl(wrapper=True)
def get_ocr_engine() -> Generator[None, OcrEngine | None, _Engine | None]:
    engine = yield
    return None if engine is None else _Engine(engine)


def _clean_visible_pages(pdf: Path, context: PdfContext, linearize: bool) -> None:
    options, cleaned = context.options, context.get_path("unshaded.pdf")
    try:
        clean_pdf(
            pdf,
            cleaned,
            _removal(options),
            threads=options.jobs or os.cpu_count() or 1,
            pages={int(index) + 1 for index in options.pages} if options.pages else None,
            signed_ok=True,  # OCRmyPDF has asked the user about that
            linearize=linearize,
        )
    except UnshadeError as error:
        raise InputFileError(f"unshade: {error}") from error
    cleaned.replace(pdf)


@hookimpl(wrapper=True)
def optimize_pdf(input_pdf: Path, context: PdfContext, linearize: bool) -> Generator[None, T, T]:
    """Clean the scans in place. `filter_page_image` would need every page turned into a picture."""
    if getattr(context.options, "unshade_visible", False):
        _clean_visible_pages(input_pdf, context, linearize)
    return (yield)
