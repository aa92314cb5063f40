"""Draw the pages of a PDF, to be read like photos."""

import math
import threading
from collections.abc import Iterator
from contextlib import closing
from typing import Any, BinaryIO

from unshade.errors import blaming
from unshade.files.pdf.faults import check_whole, password_error
from unshade.images.decode import decoding
from unshade.images.formats import PDF
from unshade.images.picture import Picture, check_size
from unshade.ocr.installing import optional_module

DPI = 300
POSTER_PIXELS = 16_000_000  # a larger page gets less than DPI, unless its scan holds more
MOST_PIXELS = 50_000_000
FILLS_PAGE = 0.95

_pdfium = threading.RLock()  # PDFium is not safe across threads, even on different documents


def _is_bare_scan(page: Any, images: list[Any]) -> bool:
    """Say whether one image fills the page, with nothing else to see."""
    raw = optional_module("pypdfium2").raw
    if len(images) != 1 or images[0].level or any(page.get_objects([raw.FPDF_PAGEOBJ_PATH])):
        return False
    texts = page.get_objects([raw.FPDF_PAGEOBJ_TEXT])
    modes = {raw.FPDFTextObj_GetTextRenderMode(text) for text in texts}
    left, bottom, right, top = images[0].get_bounds()
    filled = (right - left) * (top - bottom) >= FILLS_PAGE * math.prod(page.get_size())
    return filled and modes <= {raw.FPDF_TEXTRENDERMODE_INVISIBLE}


def _scale(page: Any) -> float:
    """Return the pixels to a point that keep all of the page's detail."""
    images = list(page.get_objects([optional_module("pypdfium2").raw.FPDF_PAGEOBJ_IMAGE]))
    area = math.prod(page.get_size())
    pixels = 1 if _is_bare_scan(page, images) else min(area * (DPI / 72) ** 2, POSTER_PIXELS)
    for across, down in (image.get_px_size() for image in images):
        check_size(across, down)
        pixels = max(pixels, min(across * down, MOST_PIXELS))
    # PDFium rounds the size up, and a scan that is one pixel larger would be blurred.
    return (pixels / area) ** 0.5 * (1 - 1e-4)


def _render(document: Any, index: int) -> Picture:
    with (
        _pdfium,
        blaming(f"page {index + 1}"),
        decoding(PDF),
        closing(document[index]) as page,
        closing(page.render(_scale(page), rev_byteorder=True)) as bitmap,
    ):
        return Picture(bitmap.to_numpy()[..., :3].copy())


def rendered_pages(file: BinaryIO, password: str) -> Iterator[Picture]:
    """Yield each page as a viewer shows it."""
    pypdfium2 = optional_module("pypdfium2")
    check_whole(file)
    with _pdfium, decoding(PDF):
        try:
            document = pypdfium2.PdfDocument(file, password=password or None)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise password_error(password) from error
            raise
        document.init_forms()
        count = len(document)
    try:
        for index in range(count):
            yield _render(document, index)
    finally:
        with _pdfium:
            document.close()
