"""Write pictures in a file format, with all that the format can hold of them."""

import io
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import Base

from unshade.errors import UnshadeError
from unshade.images import jpeg
from unshade.images.formats import AVIF, BMP, GIF, JPEG, PNG, TIFF, WEBP, Format
from unshade.images.picture import Picture

PNG_HEADER = 33  # bytes: the signature and the IHDR chunk


def _fit(picture: Picture, format: Format) -> Picture:
    if max(picture.pixels.shape[:2]) > format.longest_side:
        raise UnshadeError(
            f"a {format.name} holds {format.longest_side} pixels a side at most: use PNG or TIFF"
        )
    if not format.alpha:
        picture = picture.on_white()
    if format in (WEBP, GIF) and picture.pixels.ndim == 2:
        # They store RGB, which a grey profile cannot describe.
        picture = replace(picture, icc_profile=None)
    keeps_depth = format.deep or (picture.bilevel and format is BMP)
    return picture if keeps_depth else picture.in_8_bits()


def _save(image: Image.Image, format: Format, **settings: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format.name, **settings)
    return buffer.getvalue()


def _beyond_pillow(picture: Picture) -> bool:
    return picture.pixels.dtype == np.uint16 and (
        picture.pixels.ndim == 3 or picture.alpha is not None
    )


def _png(picture: Picture) -> bytes:
    if picture.bilevel or (
        picture.pixels.ndim == 2 and picture.alpha is not None and not _beyond_pillow(picture)
    ):
        return _save(picture.to_pil(), PNG, **picture.pil_labels())
    # OpenCV writes 16-bit colour, and is several times faster; Pillow makes the metadata chunks.
    array = picture.to_array()
    if array.ndim == 3:
        order = {2: [0, 0, 0, 1], 3: [2, 1, 0], 4: [2, 1, 0, 3]}[array.shape[2]]
        array = array.take(order, axis=2)
    pixels = cv2.imencode(".png", array)[1].data
    blank = Image.new("L", (1, 1))
    labelled = _save(blank, PNG, **picture.pil_labels())
    chunks = labelled[PNG_HEADER : len(labelled) - len(_save(blank, PNG)) + PNG_HEADER]
    return b"".join([pixels[:PNG_HEADER], chunks, pixels[PNG_HEADER:]])


def _tiff_page(picture: Picture) -> bytes:
    exif = Image.Exif()
    exif.load(picture.exif)
    tags = {tag: value for tag, value in exif.items() if isinstance(value, str)}
    # Neither TIFF writer can add an EXIF directory, so the capture date goes in the page's own,
    # as TIFF/EP has it.
    if captured := exif.get_ifd(Base.ExifOffset).get(Base.DateTimeOriginal):
        tags[Base.DateTime] = tags[Base.DateTimeOriginal] = captured
    if not _beyond_pillow(picture):
        compression = "group4" if picture.bilevel else "tiff_adobe_deflate"
        labels = replace(picture, exif=b"").pil_labels()
        return _save(picture.to_pil(), TIFF, compression=compression, tiffinfo=tags, **labels)
    import tifffile

    buffer = io.BytesIO()
    tifffile.imwrite(
        buffer,
        picture.to_array(),
        photometric="rgb" if picture.pixels.ndim == 3 else "minisblack",
        extrasamples=None if picture.alpha is None else ["unassalpha"],
        compression="zlib",
        predictor=True,
        resolution=picture.dpi,
        iccprofile=picture.icc_profile,
        extratags=[(int(tag), "s", 0, text.encode(), False) for tag, text in tags.items()],
        metadata=None,
        software=False,
    )
    return buffer.getvalue()


def _tiff(pictures: Iterable[Picture]) -> bytes:
    from PIL.TiffImagePlugin import AppendingTiffWriter

    buffer = io.BytesIO()
    pages = AppendingTiffWriter(buffer)
    for picture in pictures:
        pages.write(_tiff_page(picture))
        pages.newFrame()
    return buffer.getvalue()


def _through_pillow(pictures: list[Picture], format: Format) -> bytes:
    first = pictures[0]
    settings = first.pil_labels()
    if format is WEBP:
        settings |= (
            {"quality": 95} if first.lossy else {"lossless": True, "exact": True, "method": 1}
        )
    elif format is AVIF:
        # The encoder's output depends on how many threads it has.
        settings |= {
            "quality": 90 if first.lossy else 100,
            "subsampling": "4:4:4",
            "speed": 8,
            "max_threads": 2,
        }
    image, *frames = (picture.to_pil() for picture in pictures)
    if frames:
        durations = [picture.duration or 1000 for picture in pictures]
        settings |= {"save_all": True, "append_images": frames, "duration": durations, "loop": 0}
    return _save(image, format, **settings)


def encode(pictures: Iterable[Picture], format: Format, animation: bool = False) -> bytes:
    """Encode one picture or several. Only a TIFF holds pages; others may hold an `animation`."""
    fitted = (_fit(picture, format) for picture in pictures)
    if format is TIFF:
        return _tiff(fitted)
    first, *more = islice(fitted, 2)
    if more and not animation:
        raise UnshadeError(
            f"it has several pages, which a {format.name} cannot hold: use TIFF or PDF"
        )
    if format is JPEG:
        return jpeg.relabel(jpeg.encode(first), first.dpi, first.exif, first.icc_profile)
    if format is PNG and not more:
        return _png(first)
    return _through_pillow(list(chain([first], more, fitted)), format)
