"""Choose photos that have no lettering: `python -m training.guard.unlettered --help`.

The first stage has boxes only for the lettering that it paints. Any other would be learnt as
background, and real lettering most of all.
"""

import shutil
from pathlib import Path

import click
import numpy as np

from training.scene.labels import load_small
from unshade.ocr.rapid import recognise


def is_lettered(photo: np.ndarray) -> bool:
    # What is legible only when enlarged is too small for the guard to see.
    rows = recognise(photo, photo, None, most_enlarged=1)
    # A window or a wheel is often read as a single character.
    return any(len(line.text) > 1 for row in rows for line in row)


@click.command()
@click.argument("photos", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("copies", type=Path)
def main(photos: Path, copies: Path) -> None:
    """Copy those of PHOTOS on which RapidOCR reads nothing into the folder COPIES."""
    copies.mkdir(parents=True, exist_ok=True)
    for file in sorted(photos.iterdir()):
        if not is_lettered(load_small(file)):
            shutil.copy(file, copies)


if __name__ == "__main__":
    main()
