"""Shadow removal on pictures and encoded images: the core under the library and the command."""

from dataclasses import replace

import cv2
import numpy as np

from unshade.errors import UnshadeError
from unshade.images.decode import EncodedImage
from unshade.images.encode import encode
from unshade.images.formats import HEIC, JPEG, PDF, PNG, TIFF, Format
from unshade.images.picture import Picture
from unshade.light.page import Estimate, estimate_page
from unshade.light.pipeline import remove_shadow
from unshade.light.shrink import shrink
from unshade.options import Options
from unshade.overlay import overlaid


def clean_picture(picture: Picture, options: Options) -> Picture:
    """Return the picture without its shadows, or the same object if there is nothing to do."""
    if picture.bilevel:  # black and white holds no shadow that could be lifted
        return picture
    pixels = remove_shadow(picture.pixels, picture.alpha, options)
    return picture if pixels is picture.pixels else replace(picture, pixels=pixels)


def estimate_light(picture: Picture) -> Estimate:
    if picture.bilevel:
        return Estimate.even()
    return estimate_page(shrink(picture.pixels, picture.alpha))


def shadow_mask(estimate: Estimate, shape: tuple[int, ...]) -> np.ndarray:
    """Return the cast shadows as an HxW boolean array."""
    # Enlarging in 8 bits keeps the outline smooth in a quarter of the memory.
    levels = np.clip(estimate.shadow * 16 + 128, 0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(levels, shape[1::-1]) >= 128)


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
        mask = shadow_mask(estimate_light(page), page.pixels.shape)
        return Picture(overlaid(page.pixels, mask) if overlay else mask, dpi=page.dpi)

    return encode(map(drawn, source.pages()), format or PNG)
