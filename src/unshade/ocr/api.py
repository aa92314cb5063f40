"""Read an image, or every page of a file."""

import io
from typing import BinaryIO

import numpy as np
from PIL import Image, ImageOps

from unshade.api import as_picture
from unshade.files.parallel import in_order
from unshade.images.decode import EncodedImage
from unshade.images.formats import is_pdf
from unshade.ocr.reader import OCR_LOOK, Engine, Reader
from unshade.ocr.reading import Reading
from unshade.ocr.render import rendered_pages
from unshade.options import Guard, Look, Options, Subject


def read_file(
    source: bytes | BinaryIO, reader: Reader, password: str = "", threads: int = 1
) -> Reading:
    """Read every page of an image file or a PDF, `threads` pages at a time."""
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    start = file.read(1024)
    file.seek(0)
    pictures = rendered_pages(file, password) if is_pdf(start) else EncodedImage(file).pages()
    return Reading(tuple(in_order(reader.page, pictures, threads)))


def read(
    image: np.ndarray | Image.Image | bytes,
    *,
    engine: Engine = Reader.engine,
    lang: str | None = None,
    password: str = "",
    subject: Subject = Options.subject,
    look: Look = OCR_LOOK,
    strength: float = Options.strength,
    guard: Guard = Options.guard,
) -> Reading:
    """Take the shadows out of a photo of text, and recognise the text.

    Args:
        image: As for `remove`. Bytes may also be those of a PDF or of an image with many pages.
        engine: `rapidocr` reads Chinese and English; `tesseract` runs the program of that name.
        lang: Tesseract's languages, such as `deu` or `eng+fra`. English by default.
        password: For an encrypted PDF.
        subject: As for `remove`.
        look: As for `remove`.
        strength: As for `remove`. At 0 the engine sees the photo as it is.
        guard: As for `remove`.

    Returns:
        The text in reading order, and each line's confidence and box on the upright image.

    Raises:
        UnshadeError: The image or an option cannot be used, or the engine is not installed.
    """
    reader = Reader(Options(subject, look, strength, guard), engine, lang)
    if isinstance(image, bytes):
        return read_file(image, reader, password)
    if isinstance(image, Image.Image):
        image = ImageOps.exif_transpose(image)
    return Reading((reader.page(as_picture(image)),))
