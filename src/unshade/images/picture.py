"""One page of pixels, with the facts about it that must survive."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import Image

from unshade.errors import LimitError, UnshadeError
from unshade.light.shrink import eight_bit

MAX_PIXELS = 250_000_000


def check_size(width: int, height: int) -> None:
    """Refuse an image that is empty or over the limit. Call it before decoding."""
    if width < 1 or height < 1:
        raise UnshadeError("the image has no pixels")
    if width * height > MAX_PIXELS:
        raise LimitError(
            f"{width} x {height} pixels is over the limit of {MAX_PIXELS // 10**6} MP an image"
        )


@dataclass(frozen=True)
class Picture:
    """Pixels and metadata.

    Attributes:
        pixels: HxW grey or HxWx3 RGB, uint8 or uint16; or HxW bool for a 1-bit image.
        alpha: HxW of the same type, if there is transparency.
        exif: An EXIF block with no location, thumbnail or orientation.
        jpeg: The quality and chroma subsampling that lose no more than the source did.
        lossy: Whether the source had lossy compression.
        duration: Milliseconds on screen, for a frame of an animation.
    """

    pixels: np.ndarray
    alpha: np.ndarray | None = None
    dpi: tuple[float, float] | None = None
    icc_profile: bytes | None = None
    exif: bytes = b""
    jpeg: tuple[int, str] = (95, "444")
    lossy: bool = False
    duration: float = 0

    @classmethod
    def from_array(cls, array: np.ndarray) -> "Picture":
        """Split an HxW or HxWxC array, whose second or fourth channel is alpha."""
        channels = array.shape[2] if array.ndim == 3 else 1
        if array.ndim not in (2, 3) or not 1 <= channels <= 4:
            raise UnshadeError(f"an image array must be HxW, HxWx3 or HxWx4, not {array.shape}")
        check_size(array.shape[1], array.shape[0])
        array = np.atleast_3d(array)
        colour = array[..., :3] if channels >= 3 else array[..., 0]
        alpha = np.ascontiguousarray(array[..., -1]) if channels % 2 == 0 else None
        return cls(np.ascontiguousarray(colour), alpha)

    @property
    def bilevel(self) -> bool:
        return self.pixels.dtype == bool

    def to_array(self) -> np.ndarray:
        return self.pixels if self.alpha is None else np.dstack([self.pixels, self.alpha])

    def to_pil(self) -> Image.Image:
        return Image.fromarray(self.to_array())

    def pil_labels(self) -> dict[str, Any]:
        """Return the metadata that it has, under the names of Pillow's `info` and `save`."""
        labels = {"dpi": self.dpi, "icc_profile": self.icc_profile, "exif": self.exif}
        return {name: value for name, value in labels.items() if value}

    def in_8_bits(self) -> "Picture":
        alpha = None if self.alpha is None else eight_bit(self.alpha)
        return replace(self, pixels=eight_bit(self.pixels), alpha=alpha)

    def on_white(self) -> "Picture":
        """Flatten any transparency onto white."""
        if self.alpha is None:
            return self
        image = self.in_8_bits().to_pil()
        paper = Image.new(image.mode.removesuffix("A"), image.size, "white")
        paper.paste(image, mask=image)
        return replace(self, pixels=np.asarray(paper), alpha=None)
