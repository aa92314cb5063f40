"""Read folders of photos and their answers."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps


def load(path: Path) -> np.ndarray:
    with Image.open(path) as image:
        return np.asarray(ImageOps.exif_transpose(image).convert("RGB"))


def paired(photos: Path, answers: Path) -> list[tuple[Path, Path]]:
    """Match each photo to the answer of the same name or, for `NAME_2`, to `NAME`."""
    named = {path.stem: path for path in answers.iterdir()}
    return [
        (photo, named.get(photo.stem) or named[photo.stem.rpartition("_")[0]])
        for photo in sorted(photos.iterdir())
    ]
