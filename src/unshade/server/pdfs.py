"""What only the server does with PDFs: measure one, draw one page, and join several."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pikepdf

from unshade.errors import UnshadeError
from unshade.files.pdf.faults import check_whole
from unshade.files.pdf.scans import opened_pdf
from unshade.files.pdf.streams import run_qpdf
from unshade.images.decode import decoding
from unshade.images.formats import PDF
from unshade.images.picture import Picture
from unshade.ocr.render import rendered_pages


def _is_encrypted(path: Path) -> bool:
    with decoding(PDF):
        try:
            with pikepdf.open(path) as pdf:
                return pdf.is_encrypted
        except pikepdf.PasswordError:
            return True


def measure(path: Path, password: str | None) -> tuple[int, int]:
    """Return the page count and the largest image's pixels. None refuses any encrypted PDF."""
    with path.open("rb") as file:
        check_whole(file)
    if password is None and _is_encrypted(path):
        raise UnshadeError("it is encrypted, and would lose that among other pages")
    with opened_pdf(path, password or "") as pdf, decoding(PDF):
        streams = (item for item in pdf.objects if isinstance(item, pikepdf.Stream))
        images = (stream for stream in streams if stream.get("/Subtype") == "/Image")
        pixels = (int(image.get("/Width", 0)) * int(image.get("/Height", 0)) for image in images)
        if not pdf.pages:
            raise UnshadeError("the PDF has no pages")
        return len(pdf.pages), max(pixels, default=0)


def drawn_page(path: Path, index: int, password: str) -> Picture:
    alone = io.BytesIO()
    with opened_pdf(path, password) as pdf, decoding(PDF), pikepdf.new() as single:
        single.pages.append(pdf.pages[index])
        single.save(alone, compress_streams=False)
    (picture,) = rendered_pages(alone, "")
    return picture


def join(parts: Sequence[Path], target: Path) -> None:
    job: dict[str, Any] = {"pages": [{"file": str(part)} for part in parts]}
    run_qpdf(job | {"empty": "", "deterministicId": ""}, target)
