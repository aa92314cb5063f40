"""Generate the example photo and the README's picture: `python -m training.make_example --help`."""

import textwrap
from pathlib import Path

import click
import numpy as np
from PIL import Image, ImageDraw, ImageFont

import unshade
from training.generate import shadows
from training.generate.camera import develop, expose
from training.generate.lettering import find_faces

SIZE = (1200, 1500)
TEXT = (
    "A photo of a page is its content times the light that falls on it. The content is sharp and "
    "the light is smooth, so the light can be worked out from a small copy of the photo and then "
    "divided out at full size. Nothing is painted in: every letter, stamp and picture that comes "
    "out was already there, only darker. "
)


def example_page(fonts: Path) -> np.ndarray:
    files = {face.file.stem: face.file for face in find_faces(fonts)["print"]}
    body = ImageFont.truetype(files["LiberationSerif-Regular"], 36)
    title = ImageFont.truetype(files["LiberationSans-Bold"], 84)
    image = Image.new("RGB", SIZE, "white")
    draw = ImageDraw.Draw(image)
    draw.text((90, 80), "Content times light", (20, 50, 120), title)
    draw.multiline_text((90, 220), textwrap.fill(TEXT, 68), "black", body, spacing=16)
    for index, colour in enumerate(["#d1402f", "#eda91f", "#2f9150", "#2a6fc2", "#55555a"]):
        draw.rectangle((90 + index * 100, 620 + index * 137 % 200, 165 + index * 100, 960), colour)
    draw.rectangle((640, 580, 1110, 960), "#cfe3f5")
    draw.multiline_text((670, 610), textwrap.fill(TEXT[:66], 27), (20, 50, 120), body, spacing=12)
    draw.multiline_text(
        (90, 1030), textwrap.fill(TEXT[67:] + TEXT[:66], 68), "black", body, spacing=16
    )
    page = np.array(image)
    marked = page[1076:1122, 90:760]
    marked[:] = marked * np.array([1, 0.95, 0.45])
    return page


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=6)
@click.option("--fonts", type=Path, default="/usr/share/fonts")
def main(seed: int, fonts: Path) -> None:
    """Write examples/photo.jpg and docs/before-after.jpg."""
    rng = np.random.default_rng(seed)
    page = example_page(fonts)
    light = shadows.cast_shadow(rng, page.shape, plain=False)[0] + shadows.room_light(
        rng, page.shape
    )
    exposed = expose(rng, page, light - light.max())
    photo = develop(rng, exposed * (235 / exposed.max()), noisy=True)
    Image.fromarray(photo).save("examples/photo.jpg", quality=88)
    panels = [photo, unshade.remove(photo), unshade.remove(photo, look="scan")]
    framed = [np.pad(panel, ((6, 6), (6, 6), (0, 0)), constant_values=90) for panel in panels]
    Image.fromarray(np.hstack(framed)).reduce(3).save("docs/before-after.jpg", quality=90)


if __name__ == "__main__":
    main()
