"""Read an encoded image a page at a time."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageFile, JpegImagePlugin, TiffImagePlugin
from PIL.ExifTags import Base

from unshade.errors import UnshadeError
from unshade.images import jpeg, metadata
from unshade.images.formats import AVIF, HEIC, IMAGE_FORMATS, JPEG, PNG, TIFF, WEBP, Format
from unshade.images.picture import Picture, check_size
from unshade.images.pil import from_pil

HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
METADATA_BLOCKS = (b"eXIf", b"iTXt", b"tEXt", b"zTXt", b"XMP Data")  # of PNG and GIF
# EXIF orientation -> OpenCV's flip code, applied after 5 to 8 are transposed.
FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}


@contextmanager
def decoding(format: Format) -> Iterator[None]:
    """Decoders fail in many ways on a broken file; to the user they all mean the same."""
    try:
        yield
    except (UnshadeError, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise UnshadeError("the image is over PIL.Image.MAX_IMAGE_PIXELS") from error
    except Exception as error:
        raise UnshadeError(f"the {format.name} is cut short or damaged") from error


def _identify(data: bytes) -> Format:
    if not data:
        raise UnshadeError("the file is empty")
    if data[4:8] == b"ftyp" and data[8:12] in HEIC_BRANDS and b"avif" not in data[:48]:
        try:
            import pillow_heif
        except ImportError as error:
            raise UnshadeError('HEIC needs the heic extra: pip install "pillow-heif"') from error
        pillow_heif.register_heif_opener()
        return HEIC
    for format in IMAGE_FORMATS:
        if format.name not in Image.OPEN:
            Image.preinit()  # the common formats; the rest take longer to import
        if format.name not in Image.OPEN:
            Image.init()
        accept = Image.OPEN[format.name][1]
        if accept and accept(data[:16]) is True:
            return format
    raise UnshadeError("not an image in a format that unshade reads")


def _turned_dpi(picture: Picture, orientation: int) -> tuple[float, float] | None:
    return picture.dpi[::-1] if picture.dpi and orientation >= 5 else picture.dpi


def _upright(picture: Picture, orientation: int) -> Picture:
    def turn(array: np.ndarray) -> np.ndarray:
        values = array.view(np.uint8) if array.dtype == bool else array
        if orientation >= 5:
            values = cv2.transpose(values)
        if orientation in FLIPS:
            values = cv2.flip(values, FLIPS[orientation])
        return values.view(array.dtype)

    alpha = None if picture.alpha is None else turn(picture.alpha)
    dpi = _turned_dpi(picture, orientation)
    return replace(picture, pixels=turn(picture.pixels), alpha=alpha, dpi=dpi)


class EncodedImage:
    """An image file whose header has been read. Its content decides its format, never its name."""

    def __init__(self, source: bytes | BinaryIO) -> None:
        file = io.BytesIO(source) if isinstance(source, bytes) else source
        self.format = _identify(file.read(64))
        with decoding(self.format):
            file.seek(0)
            check_size(*self._open(file).size)  # before a file of any length is read in
            file.seek(0)
            self.data = file.read()
            self.image = self._open()
            # A JPEG's further frames are gain maps and previews, not pages.
            self.page_count: int = 1 if self.format is JPEG else getattr(self.image, "n_frames", 1)

    def _open(self, file: BinaryIO | None = None) -> ImageFile.ImageFile:
        # Not Image.open, whose own pixel limit is lower than ours and global to the program.
        return Image.OPEN[self.format.name][0](file or io.BytesIO(self.data), "")

    def pages(self) -> Iterator[Picture]:
        """Decode each page, upright."""
        image = self._open()  # its own, so that Pillow's copy of the pixels goes with it
        for number in range(self.page_count):
            with decoding(self.format):
                picture = _upright(*self._page(image, number))
            yield picture

    def as_stored(self) -> Picture:
        """Decode the first page without turning it."""
        with decoding(self.format):
            return self._page(self._open(), 0)[0]

    def untouched(self) -> bytes | None:
        """Return the file with its pixels as they are and no location, if that can be done."""
        if self.format is JPEG:
            image = self.image
            exif = metadata.kept_exif(image, as_stored=True)
            return jpeg.relabel(self.data, metadata.dpi(image), exif, image.info.get("icc_profile"))
        if self.format in (WEBP, AVIF):
            return None if metadata.holds_location(self.image) else self.data
        # The rest are lossless, so writing them afresh to shed their metadata costs nothing.
        return None if any(block in self.data for block in METADATA_BLOCKS) else self.data

    def _page(self, image: ImageFile.ImageFile, number: int) -> tuple[Picture, int]:
        """Return a page, and the EXIF orientation that is still to be applied to it."""
        if self.format is TIFF and number:
            for key in "dpi", "icc_profile":  # Pillow would carry these over from the last page
                image.info.pop(key, None)
        image.seek(number)
        check_size(*image.size)
        orientation, exif = metadata.orientation(image), metadata.kept_exif(image)
        picture = replace(
            self._pixels(image, number),
            dpi=metadata.dpi(image),
            exif=exif,
            lossy=self._lossy(image),
            duration=image.info.get("duration", 0),
        )
        if isinstance(image, JpegImagePlugin.JpegImageFile):
            picture = replace(picture, jpeg=jpeg.matching_settings(image))
        if self.format is TIFF:  # its decoders turn the pixels themselves
            return replace(picture, dpi=_turned_dpi(picture, orientation)), 1
        return picture, orientation

    def _pixels(self, image: ImageFile.ImageFile, number: int) -> Picture:
        array = None
        if self.format is JPEG and image.mode != "CMYK":
            array = jpeg.decode(self.data, grey=image.mode == "L")
        elif self._deep_colour(image):
            array = self._decode_deep_colour(image, number)
        if array is None:
            return from_pil(image)
        return replace(Picture.from_array(array), icc_profile=image.info.get("icc_profile"))

    def _deep_colour(self, image: ImageFile.ImageFile) -> bool:
        """Say whether this page is one of 16 bits that Pillow would cut to 8."""
        if image.mode not in ("RGB", "RGBA", "LA"):
            return False
        if isinstance(image, TiffImagePlugin.TiffImageFile):
            return bool(image.tag_v2[Base.BitsPerSample][0] == 16)
        return self.format is PNG and self.data[24] == 16 and self.page_count == 1

    def _decode_deep_colour(self, image: ImageFile.ImageFile, number: int) -> np.ndarray:
        image.load()  # OpenCV would print its complaints about a broken file, and go on
        encoded = np.frombuffer(self.data, np.uint8)
        _, (array,) = cv2.imdecodemulti(encoded, cv2.IMREAD_UNCHANGED, range=(number, number + 1))
        grey = self.format is PNG and self.data[25] == 4
        return array.take([0, 3] if grey else [2, 1, 0, 3][: array.shape[2]], axis=2)

    def _lossy(self, image: ImageFile.ImageFile) -> bool:
        if self.format is WEBP:
            return b"VP8L" not in self.data
        return self.format in (JPEG, AVIF, HEIC) or image.info.get("compression") == "jpeg"
