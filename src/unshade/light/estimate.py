"""What a model makes of a photo."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

LIT_MARGIN = 0.01  # log light; ground this near the best lit is left exactly alone
DEEPEST = -3.0  # log light; lifting more than 20 times shows only noise
BRIGHTEST = 0.1  # log light; evening out a tint means dimming a channel, but never by much


@dataclass(frozen=True)
class Estimate:
    """Small maps that span the whole photo.

    Attributes:
        find_light: Works out `log_light`, which a mask does not need. None if all is evenly lit.
        shadow: float32, 2D; positive inside cast shadows.
        text_boxes: Nx4: left, top, right and bottom, as shares of the width and height.
    """

    subject: str
    find_light: Callable[[], np.ndarray] | None = None
    shadow: np.ndarray = field(default_factory=lambda: np.full((1, 1), -1, np.float32))
    text_boxes: np.ndarray = field(default_factory=lambda: np.zeros((0, 4)))

    @property
    def log_light(self) -> np.ndarray:
        """HxWx3 float32; 0 where the photo is best lit, negative in shade. Not cached."""
        return self.find_light() if self.find_light else np.zeros((1, 1, 3), np.float32)


def settled(log_light: np.ndarray) -> np.ndarray:
    """Return a network's log light within its limits, and exactly 0 where it is nearly so."""
    # Past twice the margin nothing is taken off, or every shadow would stay faintly visible.
    kept = np.clip(np.abs(log_light) * (1 / LIT_MARGIN) - 1, 0, 1)
    return np.clip(log_light * kept, DEEPEST, BRIGHTEST)


def enlarged(logits: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Return where a small map is positive, as a boolean array of this height and width."""
    # Enlarging in 8 bits keeps the outline smooth in a quarter of the memory.
    levels = np.clip(logits * 16 + 128, 0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(levels, shape[1::-1]) >= 128)
