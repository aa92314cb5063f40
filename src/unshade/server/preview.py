"""Show one page of any file as a small JPEG, since browsers cannot show TIFF, HEIC or PDF."""

import cv2

from unshade.errors import UnshadeError
from unshade.images.decode import EncodedImage, decoding
from unshade.images.encode import encode
from unshade.images.formats import JPEG, PDF
from unshade.images.picture import Picture
from unshade.images.pil import from_pil
from unshade.server import pdfs
from unshade.server.desk import Source

QUALITY = (90, "420")


def _picture(source: Source, index: int, password: str) -> Picture:
    if source.format is PDF:
        return pdfs.drawn_page(source.path, index, password)
    encoded = EncodedImage(source.path.read_bytes())
    if index == 0:
        return next(encoded.pages())
    with decoding(encoded.format):  # `pages` would decode every page before it
        encoded.image.seek(index)
        return from_pil(encoded.image)


def preview_jpeg(source: Source, page: int, size: int, password: str) -> bytes:
    """Return page `page`, counted from 1, upright and no larger than `size` pixels a side."""
    if page > source.pages:
        raise UnshadeError(f"page: the last is {source.pages}")
    picture = _picture(source, page - 1, password).on_white().in_8_bits()
    pixels = picture.pixels
    if (scale := size / max(pixels.shape[:2])) < 1:
        shape = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
        pixels = cv2.resize(pixels, shape, interpolation=cv2.INTER_AREA)
    return encode([Picture(pixels, icc_profile=picture.icc_profile, jpeg=QUALITY)], JPEG)
