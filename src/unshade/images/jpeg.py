"""JPEG through simplejpeg, which works straight on arrays and so takes a third of Pillow's time."""

import io
import struct
from functools import cache

import numpy as np
import simplejpeg
from PIL import JpegImagePlugin

from unshade.errors import UnshadeError
from unshade.images.picture import Picture

GOOD_QUALITY = 90  # lifting a shadow moves every value off the old grid, so a finer one is kinder
START, END = b"\xff\xd8", b"\xff\xd9"
APP0, APP1, APP2, ADOBE, SCAN = 0xE0, 0xE1, 0xE2, 0xEE, 0xDA
SEGMENT_LIMIT = 65533
ICC_CHUNK = SEGMENT_LIMIT - 14


def decode(data: bytes, grey: bool) -> np.ndarray | None:
    """Return the pixels, or None for a file with a quirk that is best left to Pillow."""
    try:
        pixels: np.ndarray = simplejpeg.decode_jpeg(data, "GRAY" if grey else "RGB")
    except ValueError as error:
        # Pillow would fill what is missing from the middle of a file with grey, and say nothing.
        if any(fault in str(error) for fault in ("end of data segment", "bad Huffman code")):
            raise UnshadeError("the JPEG is cut short or damaged") from error
        return None
    return pixels[..., 0] if grey else pixels


@cache
def _standard_tables(quality: int) -> np.ndarray:
    encoded = simplejpeg.encode_jpeg(np.zeros((1, 1, 3), np.uint8), quality)
    tables = JpegImagePlugin.JpegImageFile(io.BytesIO(encoded)).quantization
    return np.array([tables[0], tables[1]])


def matching_settings(source: JpegImagePlugin.JpegImageFile) -> tuple[int, str]:
    """Return the least quality and subsampling that are nowhere coarser than the source's."""
    luma, *chroma = (source.quantization[table] for *_, table in source.layer)
    finest = np.array([luma, np.min(chroma, axis=0) if chroma else [255] * 64])
    fine_enough = (q for q in range(10, 100) if (_standard_tables(q) <= finest).all())
    return next(fine_enough, 100), "420" if JpegImagePlugin.get_sampling(source) == 2 else "444"


def encode(picture: Picture, least_quality: int = GOOD_QUALITY) -> bytes:
    """Encode an opaque 8-bit picture's pixels alone."""
    quality, subsampling = picture.jpeg
    colours = "RGB" if picture.pixels.ndim == 3 else "GRAY"
    pixels = np.atleast_3d(picture.pixels)
    return bytes(
        simplejpeg.encode_jpeg(
            pixels, max(quality, least_quality), colours, subsampling, fastdct=False
        )
    )


def _segment(marker: int, payload: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def relabel(
    data: bytes, dpi: tuple[float, float] | None, exif: bytes, profile: bytes | None
) -> bytes:
    """Replace all of a JPEG's metadata without touching its compressed pixels.

    Whatever follows the picture goes too: phones put previews, gain maps and video there.
    """
    kept, position, jfif = [], len(START), False
    while True:
        position = data.index(b"\xff", position)
        marker, length = struct.unpack_from(">BH", data, position + 1)
        if marker == SCAN:
            break
        if marker in (0x00, 0xFF):  # padding
            position += 1
            continue
        if marker < APP0 or marker == ADOBE:
            kept.append(data[position : position + 2 + length])
        jfif |= marker == APP0
        position += 2 + length
    labels = []
    if jfif:  # it also says that the colours are YCbCr, so it is never added
        density = (1, *(min(round(value), 0xFFFF) for value in dpi)) if dpi else (0, 1, 1)
        labels.append(_segment(APP0, b"JFIF\0\1\1" + struct.pack(">BHHxx", *density)))
    if len(exif) > SEGMENT_LIMIT:
        raise UnshadeError("its EXIF block is too large for a JPEG: use --format png")
    if exif:
        labels.append(_segment(APP1, exif))
    chunks = (
        [profile[at : at + ICC_CHUNK] for at in range(0, len(profile), ICC_CHUNK)]
        if profile
        else []
    )
    for number, chunk in enumerate(chunks, 1):
        labels.append(_segment(APP2, b"ICC_PROFILE\0" + bytes([number, len(chunks)]) + chunk))
    end = data.find(END, position)
    return b"".join(
        [START, *labels, *kept, memoryview(data)[position : end if end > 0 else None], END]
    )
