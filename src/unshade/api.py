"""The public functions. They take an array, a PIL image or bytes, and convert once, here."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from PIL import Image

from unshade.cleaning import Detection, clean_encoded, clean_picture, own_format
from unshade.errors import UnshadeError
from unshade.estimating import guard_layers, guarded_mask
from unshade.guard.shipped import DETECTOR
from unshade.images.decode import EncodedImage
from unshade.images.picture import Picture
from unshade.images.pil import from_pil, to_pil_like
from unshade.options import Guard, Look, Options, Subject

AnyImage = TypeVar("AnyImage", np.ndarray, Image.Image, bytes)


def as_picture(image: object) -> Picture:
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
    guard: Guard = Options.guard,
) -> AnyImage:
    """Take the shadows out of a photo of text.

    The light is estimated on a small copy and divided out at full size, so no letter is redrawn.

    Args:
        image: A uint8 or uint16 array (HxW grey, HxWx3 RGB or HxWx4 RGBA), a PIL image, or the
            bytes of an image file. It is not modified.
        subject: `page` for flat print, `scene` for anything else, or `auto` to choose.
        look: `natural` gives the photo as if evenly lit; `scan` gives a page white paper and
            dark ink.
        strength: From 0, the input's pixels, to 1, the full effect.
        guard: Whether to stop lettering being taken for shadow, or the path of a taught guard.

    Returns:
        The same kind of image, of the same size. Bytes keep their format and come back upright.

    Raises:
        UnshadeError: The image or an option cannot be used.
    """
    options = Options(subject, look, strength, guard)
    if isinstance(image, bytes):
        source = EncodedImage(image)
        return clean_encoded(source, own_format(source), options)
    cleaned = clean_picture(as_picture(image), options)
    if isinstance(image, Image.Image):
        return to_pil_like(cleaned, image)
    array = cleaned.to_array().reshape(image.shape)
    return array.copy() if np.may_share_memory(array, image) else array


def detect(
    image: np.ndarray | Image.Image | bytes,
    *,
    subject: Subject = Options.subject,
    guard: Guard = Options.guard,
) -> Detection:
    """Find the shadows on a photo of text. Arguments and errors are as for `remove`."""
    options = Options(subject, guard=guard)
    return Detection(as_picture(image), options)


def clean_mask(
    mask: np.ndarray | Image.Image | bytes, *, guard: Guard = Options.guard, merge: bool = True
) -> np.ndarray:
    """Take lettering out of a shadow mask from any detector, without the photo.

    Args:
        mask: A boolean array, or an array, PIL image or file's bytes in which shadow is over
            half of white: 1, 255 or, for uint16, 65535.
        guard: As for `remove`.
        merge: Whether proposals are merged, as in the paper.

    Returns:
        A new HxW boolean array.
    """
    options = Options(guard=guard)
    if isinstance(mask, np.ndarray) and mask.dtype not in (np.uint8, np.uint16):
        mask = (mask > (127 if mask.max(initial=0) > 1 else 0.5)).view(np.uint8)
    pixels = as_picture(mask).on_white().pixels
    grey = pixels if pixels.ndim == 2 else pixels.max(axis=2)
    white = next(level for level in (1, 255, 65535) if grey.max() <= level)
    shadow = grey > white // 2
    if not options.guard or not shadow.any():
        return shadow
    return guarded_mask(
        shadow, guard_layers(options), DETECTOR if merge else replace(DETECTOR, rule=None)
    )
