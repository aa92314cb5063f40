"""Shadow removal on pictures and encoded images: the core under the library and the command."""

from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from unshade.errors import UnshadeError
from unshade.estimating import estimate
from unshade.images.decode import EncodedImage
from unshade.images.encode import encode
from unshade.images.formats import HEIC, JPEG, PDF, PNG, TIFF, Format
from unshade.images.picture import Picture
from unshade.light.estimate import Estimate, enlarged
from unshade.light.pipeline import evenly_lit
from unshade.light.shrink import shrink
from unshade.options import Options
from unshade.overlay import overlaid


def clean_picture(picture: Picture, options: Options) -> Picture:
    """Return the picture without its shadows, or the same object if there is nothing to do."""
    # Black and white holds no shadow that could be lifted.
    if picture.bilevel or options.strength == 0:
        return picture
    small = shrink(picture.pixels, picture.alpha)
    pixels = evenly_lit(
        picture.pixels, small, estimate(small, options), options.look, options.strength
    )
    return picture if pixels is picture.pixels else replace(picture, pixels=pixels)


class Detection:
    """The shadows on a photo. The full-size arrays are made when first asked for.

    Attributes:
        subject: What the photo was treated as: `page` or `scene`.
        text_boxes: Nx4 int: the left, top, right and bottom of what the guard protected.
    """

    def __init__(self, picture: Picture, options: Options) -> None:
        self._shape = picture.pixels.shape
        if picture.bilevel:
            self._found = Estimate("scene" if options.subject == "scene" else "page")
        else:
            self._found = estimate(shrink(picture.pixels, picture.alpha), options)
        self.subject = self._found.subject
        self.text_boxes = np.rint(self._found.text_boxes * (self._shape[1::-1] * 2)).astype(int)

    @cached_property
    def mask(self) -> np.ndarray:
        """HxW bool: True in cast shadows. Gentle shading shows in `light` only."""
        return enlarged(self._found.shadow, self._shape)

    @cached_property
    def light(self) -> np.ndarray:
        """HxWx3 float32 RGB: about 1 where best lit, less in shade. `remove` divides by it."""
        return cv2.resize(np.exp(self._found.log_light), self._shape[1::-1])


def own_format(source: EncodedImage) -> Format:
    """Return the format to write by default: the source's, but for HEIC, which is only read."""
    if source.format is not HEIC:
        return source.format
    if source.page_count > 1:
        return TIFF
    return PNG if source.image.has_transparency_data else JPEG


def clean_encoded(source: EncodedImage, format: Format, options: Options) -> bytes:
    """Clean every page. An image that needs nothing loses nothing to a second compression."""
    if format is not source.format or format is TIFF:
        return encode((clean_picture(page, options) for page in source.pages()), format)
    originals = list(source.pages())
    cleaned = [clean_picture(page, options) for page in originals]
    if all(a is b for a, b in zip(cleaned, originals, strict=True)):
        if (untouched := source.untouched()) is not None:
            return untouched
        cleaned = [replace(page, lossy=False) for page in cleaned]
    del originals  # encoding needs their memory
    return encode(cleaned, format, animation=True)


def mask_encoded(
    source: EncodedImage, format: Format | None, options: Options, overlay: bool = False
) -> bytes:
    """Return each page's shadows: in white on a 1-bit image, or as an overlay on the photo."""
    if format is PDF:
        raise UnshadeError("a mask is an image: write it as PNG or TIFF")

    def drawn(page: Picture) -> Picture:
        found = Detection(page, options)
        if not overlay:
            return Picture(found.mask, dpi=page.dpi)
        return Picture(overlaid(page.on_white().pixels, found.mask, found.text_boxes), dpi=page.dpi)

    return encode(map(drawn, source.pages()), format or PNG)
