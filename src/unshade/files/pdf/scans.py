"""Clean the scanned images of a PDF in place, and leave everything else in it as it is."""

import json
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pikepdf

from unshade.cleaning import clean_picture
from unshade.errors import UnshadeError, blaming
from unshade.files.parallel import in_order
from unshade.files.pdf.faults import check_whole, password_error
from unshade.files.pdf.layout import find_scans
from unshade.files.pdf.samples import colour_mode, image_content, is_decodable
from unshade.files.pdf.streams import ImageStream, copy_pdf, image_stream, spooled_objects
from unshade.images import jpeg
from unshade.images.decode import EncodedImage, decoding
from unshade.images.formats import PDF
from unshade.images.picture import Picture, check_size
from unshade.options import Options

# Entries that describe the old pixels.
REPLACED = ("/Length", "/Filter", "/DecodeParms", "/Decode", "/DL", "/SMaskInData")


@dataclass(frozen=True)
class Scan:
    """A scanned image, copied out of the PDF so that another thread can work on it."""

    page: int
    reference: str
    entries: dict[str, Any]
    content: EncodedImage | Picture
    mode: str | None  # of its colour space, which new pixels of that mode go on using


@contextmanager
def opened_pdf(source: Path, password: str) -> Iterator[pikepdf.Pdf]:
    with decoding(PDF):
        try:
            # Not memory-mapped: every page read would count as memory in use.
            pdf = pikepdf.open(source, password=password, access_mode=pikepdf.AccessMode.stream)
        except pikepdf.PasswordError as error:
            raise password_error(password) from error
    with pdf:
        yield pdf


def _is_signed(pdf: pikepdf.Pdf) -> bool:
    """Look for a signature: an object of its own, or the value of a field."""
    dictionaries = (item for item in pdf.objects if isinstance(item, pikepdf.Dictionary))
    candidates = (item for outer in dictionaries for item in (outer, outer.get("/V")))
    return any(isinstance(item, pikepdf.Dictionary) and "/ByteRange" in item for item in candidates)


def _scans(pdf: pikepdf.Pdf, pages: Container[int] | None) -> Iterator[Scan]:
    with decoding(PDF):
        images = [(page, pdf.get_object(objgen)) for objgen, page in find_scans(pdf).items()]
        # One bit holds no shadow, and a colour-key mask depends on the exact values.
        images = [
            (page, image)
            for page, image in images
            if (pages is None or page in pages)
            and is_decodable(image)
            and image.get("/BitsPerComponent") != 1
            and not isinstance(image.get("/Mask"), pikepdf.Array)
        ]
        for page, image in images:
            with blaming(f"page {page}"):
                check_size(int(image.Width), int(image.Height))
    for page, image in images:
        with blaming(f"page {page}"), decoding(PDF):
            entries = json.loads(image.stream_dict.to_json(schema_version=2))
            mode = colour_mode(image.get("/ColorSpace"))
            scan = Scan(page, "{} {} R".format(*image.objgen), entries, image_content(image), mode)
        yield scan


def _clean(scan: Scan, options: Options) -> tuple[str, ImageStream | None]:
    with blaming(f"page {scan.page}"):
        # A PDF reader ignores a JPEG's EXIF orientation.
        original = scan.content if isinstance(scan.content, Picture) else scan.content.as_stored()
    picture = clean_picture(original, options)
    if picture is original:
        return scan.reference, None
    # A scan keeps its own JPEG quality, and no more, so that an archive keeps its size.
    picture = picture.on_white()
    new = image_stream(picture, jpeg.encode(picture, least_quality=0) if picture.lossy else None)
    entries = {
        key: value for key, value in scan.entries.items() if key not in REPLACED
    } | new.entries
    if scan.mode == ("RGB" if picture.pixels.ndim == 3 else "L"):
        entries["/ColorSpace"] = scan.entries["/ColorSpace"]
    return scan.reference, ImageStream(new.data, entries)


def clean_pdf(
    source: Path,
    target: Path,
    options: Options,
    password: str = "",
    threads: int = 1,
    *,
    pages: Container[int] | None = None,
    signed_ok: bool = False,
    linearize: bool = False,
) -> None:
    """Write `source` to `target` with its scans cleaned: all, or those on `pages`, from 1."""
    with source.open("rb") as file:
        check_whole(file)
    with spooled_objects() as objects, opened_pdf(source, password) as pdf:
        if not signed_ok and _is_signed(pdf):
            raise UnshadeError("the PDF is signed, and any change would break its signature")
        scans = _scans(pdf, pages)
        for reference, image in in_order(lambda scan: _clean(scan, options), scans, threads):
            if image:
                objects.put_stream(reference, image.data, image.entries)
        if objects:
            objects.write(target, source, password, pdf.is_encrypted, linearize)
        else:
            copy_pdf(source, target)
