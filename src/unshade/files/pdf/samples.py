"""Decode an image of a PDF. pikepdf's releases disagree about masks, /Decode and CMYK JPEGs."""

import io
from dataclasses import replace

import numpy as np
import pikepdf
from pikepdf import Name, Object
from PIL import Image, Jpeg2KImagePlugin

from unshade.images.decode import EncodedImage
from unshade.images.picture import Picture
from unshade.images.pil import from_pil

RECOMPRESSED = (80, "420")  # for JPEG 2000 and CMYK, which have no RGB JPEG settings to match
MODES = {
    "/DeviceGray": "L", "/CalGray": "L", "/DeviceRGB": "RGB", "/CalRGB": "RGB",
    "/DeviceCMYK": "CMYK", "/Lab": "LAB",
}  # fmt: skip


def _listed(value: Object | None) -> list[Object]:
    return [] if value is None else list(value) if isinstance(value, pikepdf.Array) else [value]


def colour_mode(space: Object | None) -> str | None:
    """Return Pillow's mode for a colour space, or None for spot colours."""
    match _listed(space):
        case [Name.ICCBased, profile]:
            return {1: "L", 3: "RGB", 4: "CMYK"}[int(profile.N)]
        case [Name.Indexed, base, _, _]:
            return colour_mode(base) and "P"
        case [family, *_]:
            return MODES.get(str(family))
    return None


def _codec(image: Object) -> Object | None:
    last = _listed(image.get("/Filter"))[-1:]
    return last[0] if last in ([Name.DCTDecode], [Name.JPXDecode]) else None


def is_decodable(image: Object) -> bool:
    mode = colour_mode(image.get("/ColorSpace"))
    if _codec(image) == Name.JPXDecode:
        return "/ColorSpace" not in image or mode in ("L", "RGB", "CMYK")
    return mode is not None


def _inflated(image: Object) -> bytes:
    """Undo every filter but an image codec. The open PDF, which is never saved, loses that one."""
    if _codec(image) is not None:
        filters = _listed(image.Filter)[:-1]
        image.DecodeParms = pikepdf.Array(_listed(image.get("/DecodeParms"))[: len(filters)])
        image.Filter = pikepdf.Array(filters)
    return image.read_bytes(pikepdf.StreamDecodeLevel.specialized)


def _unpacked(data: bytes, height: int, width: int, channels: int, bits: int) -> np.ndarray:
    """Return HxWxC samples. Each row of the data starts on a new byte."""
    stride = -(-width * channels * bits // 8)
    rows = np.frombuffer(data, np.uint8, height * stride).reshape(height, stride)
    if bits == 16:
        rows = rows.view(">u2").astype(np.uint16)
    elif bits < 8:
        shifts = np.arange(8 - bits, -1, -bits, dtype=np.uint8)
        rows = (rows[..., None] >> shifts & 2**bits - 1).reshape(height, -1)
    return rows[:, : width * channels].reshape(height, width, channels)


def _levels(space: Object, bits: int, decode: Object | None) -> np.ndarray:
    """Return for each channel what every stored value stands for, on Pillow's scale."""
    mode, top = colour_mode(space), 2**bits - 1
    white = 0xFFFF if bits == 16 else 0xFF
    default, scale, offset = [0, 1] * len(mode or ""), [float(white)], [0]
    if mode == "P":
        default, scale = [0, top], [1]
    elif mode == "LAB":
        default = [0, 100, *map(int, space[1].get("/Range", [-100, 100] * 2))]
        scale, offset = [white / 100, white / 255, white / 255], [0, 128, 128]
    low, high = np.array([*map(float, _listed(decode))] or default).reshape(-1, 2).T
    levels = (np.linspace(low, high, top + 1) + offset) * scale
    return np.rint(levels.T).clip(0, white).astype(np.min_scalar_type(white))


def _changes_nothing(levels: np.ndarray) -> bool:
    return bool((levels == np.arange(levels.shape[1])).all())


def _picture(samples: np.ndarray, space: Object, levels: np.ndarray) -> Picture:
    if not _changes_nothing(levels):
        samples = np.dstack([levels[band][samples[..., band]] for band in range(samples.shape[2])])
    mode = colour_mode(space) or ""
    if mode in ("L", "RGB"):
        return Picture.from_array(samples)
    if mode == "P":
        _, base, last, table = _listed(space)
        data = table.read_bytes() if isinstance(table, pikepdf.Stream) else bytes(table)
        levels, count = _levels(base, 8, None), int(last) + 1
        entries = _unpacked(data.ljust(count * len(levels), b"\0"), 1, count, len(levels), 8)
        image = Image.fromarray(np.minimum(samples[..., 0], count - 1))
        image.putpalette(_picture(entries, base, levels).to_pil().convert("RGB").tobytes())
        return from_pil(image)
    bands = (Picture(band).in_8_bits().to_pil() for band in samples.transpose(2, 0, 1))
    image = Image.merge(mode, list(bands))
    if (described := _listed(space))[0] == Name.ICCBased:
        image.info["icc_profile"] = described[1].read_bytes()
    return from_pil(image)


def image_content(image: Object) -> EncodedImage | Picture:
    """Return an image without its mask. A plain JPEG is left for another thread to decode."""
    codec, data = _codec(image), _inflated(image)
    if codec == Name.JPXDecode:  # it holds its own colour space, and /Decode does not apply
        picture = from_pil(Jpeg2KImagePlugin.Jpeg2KImageFile(io.BytesIO(data)))
        return replace(picture, lossy=True, jpeg=RECOMPRESSED)
    space, bits = image.ColorSpace, int(image.get("/BitsPerComponent", 8))
    levels = _levels(space, bits, image.get("/Decode"))
    if codec is None:
        samples = _unpacked(data, int(image.Height), int(image.Width), len(levels), bits)
        return _picture(samples, space, levels)
    jpeg = EncodedImage(data)
    if colour_mode(space) in ("L", "RGB") and _changes_nothing(levels):
        return jpeg
    samples = np.atleast_3d(np.asarray(jpeg.image))
    if jpeg.image.mode == "CMYK":
        samples = ~samples  # Pillow reverses them, as for a JPEG that stands alone
    return replace(_picture(samples, space, levels), lossy=True, jpeg=RECOMPRESSED)
