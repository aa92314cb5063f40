"""Turn a PIL image of any mode into a Picture."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image, ImageCms
from PIL.ExifTags import Base

from unshade.errors import UnshadeError
from unshade.images import metadata
from unshade.images.picture import Picture, check_size

BAND_PIXELS = 250_000
GREY_MODES = ("1", "L", "LA", "La")


def _to_srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode != "CMYK" or not profile or profile[16:20] != b"CMYK":
        return image.convert("RGB")
    source, target = io.BytesIO(profile), ImageCms.createProfile("sRGB")
    return ImageCms.profileToProfile(image, source, target, outputMode="RGB") or image


def _deep_grey(image: Image.Image) -> np.ndarray:
    values = np.asarray(image)
    if image.mode == "F" or values.min() < 0 or values.max() > 0xFFFF:
        raise UnshadeError("32-bit and signed images are not supported: save it with 8 or 16 bits")
    grey = values.astype(np.uint16)
    # Pillow hands a deep TIFF's samples over as stored: perhaps 12-bit, perhaps with 0 for white.
    tags = getattr(image, "tag_v2", {})
    if tags.get(Base.BitsPerSample) == (12,):
        grey <<= 4
    if tags.get(Base.PhotometricInterpretation) == 0:
        grey = ~grey
    if "transparency" not in image.info:
        return grey
    return np.dstack([grey, (grey != image.info["transparency"]) * np.uint16(0xFFFF)])


def _palette(image: Image.Image) -> np.ndarray:
    """Return the RGB colours that a palette image really uses."""
    colours = np.array(image.getpalette("RGB")).reshape(-1, 3)
    return np.asarray(colours[np.flatnonzero(image.histogram()[: len(colours)])])


def _copy_out(image: Image.Image, mode: str) -> Picture:
    """Copy the pixels a band at a time; all at once, Pillow holds three copies of them."""
    width, height = image.size
    pixels = np.empty((height, width, 3) if "RGB" in mode else (height, width), np.uint8)
    alpha = np.empty((height, width), np.uint8) if "A" in mode else None
    rows = max(1, BAND_PIXELS // width)
    for top in range(0, height, rows):
        band = image.crop((0, top, width, min(top + rows, height))).convert(mode)
        pixels[top : top + rows] = np.asarray(band.convert(mode.removesuffix("A")))
        if alpha is not None:
            alpha[top : top + rows] = np.asarray(band.getchannel("A"))
    return Picture(pixels, alpha)


def from_pil(image: Image.Image) -> Picture:
    """Return the pixels as stored, with the colour profile that describes them."""
    check_size(*image.size)
    image.load()  # a TIFF turns upright, and so may change its size, as it loads
    profile = image.info.get("icc_profile") or None
    if image.mode.startswith(("I", "F")):
        return replace(Picture.from_array(_deep_grey(image)), icc_profile=profile)
    if image.mode in ("CMYK", "LAB"):
        return Picture(np.asarray(_to_srgb(image)))
    mode = "L" if image.mode in GREY_MODES else "RGB"
    bilevel = image.mode == "1"
    if image.mode == "P" and not profile:
        colours = _palette(image)
        if (colours == colours[:, :1]).all():
            mode, bilevel = "L", bool(np.isin(colours, (0, 255)).all())
    if image.has_transparency_data:
        mode += "A"
    elif bilevel:
        return Picture(np.asarray(image.convert("L")) > 0, icc_profile=profile)
    return replace(_copy_out(image, mode), icc_profile=profile)


def to_pil_like(picture: Picture, source: Image.Image) -> Image.Image:
    """Return the picture as a PIL image that carries its source's resolution, profile and EXIF."""
    image = picture.to_pil()
    exif = metadata.kept_exif(source, as_stored=True)
    image.info.update(replace(picture, dpi=source.info.get("dpi"), exif=exif).pil_labels())
    return image
