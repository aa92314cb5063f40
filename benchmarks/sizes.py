"""One photo at the sizes that are timed."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.folders import load


def scaled(photo: np.ndarray, megapixels: float) -> np.ndarray:
    scale = (megapixels * 1e6 / (photo.shape[0] * photo.shape[1])) ** 0.5
    return cv2.resize(photo, None, fx=scale, fy=scale)


def saved_at(photo: Path, megapixels: float, folder: Path) -> Path:
    path = folder / f"{megapixels}.jpg"
    Image.fromarray(scaled(load(photo), megapixels)).save(path, quality=90)
    return path
