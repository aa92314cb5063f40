"""One photo at the sizes that are timed."""

from pathlib import Path

from PIL import Image

from benchmarks.folders import load
from benchmarks.speed import scaled


def saved_at(photo: Path, megapixels: float, folder: Path) -> Path:
    path = folder / f"{megapixels}.jpg"
    Image.fromarray(scaled(load(photo), megapixels)).save(path, quality=90)
    return path
