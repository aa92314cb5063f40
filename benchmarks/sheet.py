"""A contact sheet, because scores hide halos and bleached colour."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from benchmarks.folders import load
from benchmarks.peers import Method

CELL, CAPTION = 400, 18


def write_sheet(photos: Sequence[Path], methods: Mapping[str, Method], target: Path) -> None:
    """Write a row for each photo, with a column for each method."""
    sheet = Image.new("RGB", (CELL * len(methods), (CELL + CAPTION) * len(photos)), "dimgrey")
    for row, path in enumerate(photos):
        photo, top = load(path), row * (CELL + CAPTION)
        for column, (name, method) in enumerate(methods.items()):
            result = ImageOps.contain(Image.fromarray(method(photo)), (CELL - 4, CELL - 4))
            sheet.paste(result, (column * CELL, top + CAPTION))
            ImageDraw.Draw(sheet).text((column * CELL, top + 3), f"{path.stem}: {name}", "white")
    target.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(target, quality=90)
