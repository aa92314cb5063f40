"""The public functions. They take an array, a PIL image or bytes, and convert once, here."""

from functools import cached_property
from typing import TypeVar

import cv2
import numpy as np
from PIL import Image

from unshade.cleaning import clean_encoded, clean_picture, estimate_light, own_format, shadow_mask
from unshade.errors import UnshadeError
from unshade.images.decode import EncodedImage
from unshade.images.picture import Picture
from unshade.images.pil import from_pil, to_pil_like
from unshade.options import Look, Options, Subject

AnyImage = TypeVar("AnyImage", np.ndarray, Image.Image, bytes)


def _picture(image: object) -> Picture:
    if isinstance(image, bytes):
        source = EncodedImage(image)
        if source.page_count > 1:
            raise UnshadeError(f"the image has {source.page_count} pages: pass one at a time")
        return next(source.pages())
    if isinstance(image, Image.Image):
        return from_pil(image)
    if not isinstance(image, np.ndarray):
        raise TypeError(
            f"image must be a NumPy array, a PIL image or bytes, not {type(image).__name__}; "
            "for a file, pass Path(name).read_bytes()"
        )
    if image.dtype not in (np.uint8, np.uint16):
        raise UnshadeError(f"an image array must be uint8 or uint16, not {image.dtype}")
    return Picture.from_array(image)


def remove(
    image: AnyImage,
    *,
    subject: Subject = Options.subject,
    look: Look = Options.look,
    strength: float = Options.strength,
) -> AnyImage:
    """Take the shadows out of a photo of text.

    The light is estimated on a small copy and divided out at full size, so no letter is redrawn.

    Args:
        image: A uint8 or uint16 array (HxW grey, HxWx3 RGB or HxWx4 RGBA), a PIL image, or the
            bytes of an image file. It is not modified.
        subject: What the photo shows. `auto` treats every photo as a `page`.
        look: `natural` gives the photo as if evenly lit; `scan` gives white paper and dark ink.
        strength: From 0, the input's pixels, to 1, the full effect.

    Returns:
        The same kind of image, of the same size. Bytes keep their format and come back upright.

    Raises:
        UnshadeError: The image or an option cannot be used.
    """
    options = Options(subject, look, strength)
    if isinstance(image, bytes):
        source = EncodedImage(image)
        return clean_encoded(source, own_format(source), options)
    cleaned = clean_picture(_picture(image), options)
    if isinstance(image, Image.Image):
        return to_pil_like(cleaned, image)
    array = cleaned.to_array().reshape(image.shape)
    return array.copy() if np.may_share_memory(array, image) else array


class Detection:
    """The shadows on a photo. The full-size arrays are made when first asked for.

    Attributes:
        subject: What the photo was treated as: `page`.
    """

    def __init__(self, picture: Picture) -> None:
        self._estimate, self._shape = estimate_light(picture), picture.pixels.shape
        self.subject = "page"

    @cached_property
    def mask(self) -> np.ndarray:
        """HxW bool: True in cast shadows. Gentle shading shows in `light` only."""
        return shadow_mask(self._estimate, self._shape)

    @cached_property
    def light(self) -> np.ndarray:
        """HxWx3 float32 RGB: about 1 where best lit, less in shade. `remove` divides by it."""
        return cv2.resize(np.exp(self._estimate.log_light), self._shape[1::-1])


def detect(
    image: np.ndarray | Image.Image | bytes, *, subject: Subject = Options.subject
) -> Detection:
    """Find the shadows on a photo of text. Arguments and errors are as for `remove`."""
    Options(subject)
    return Detection(_picture(image))
