"""Photos with known words, for the OCR benchmark."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.folders import load

VOCABULARY = """
above action all an and any arising as associated authors be but charge claim conditions connection
contract copies copy copyright damages deal dealings distribute do documentation event express files
fitness following for free from furnished granted hereby holders implied in included including is
kind liability liable license limitation limited merchantability merge mit modify no noninfringement
not notice obtaining of or other otherwise out particular permission permit person persons portions
provided publish purpose restriction rights sell shall so software subject sublicense substantial
the this to tort unshade use warranties warranty whether whom with without
"""
GENERATED_PAGES = 10
PAGE_SIZE = (900, 600)
GAMMA = 2.2
ELECTRONS, READ_NOISE = 3000, 2  # at white, and in the dark: a phone indoors
WORD_MARGIN = 0.25  # of its height; SVT's boxes often clip a letter
WORD_SHADOW = 0.6

Region = tuple[slice, slice]
WHOLE: Region = np.s_[:, :]


@dataclass(frozen=True)
class Sample:
    """A photo, and the true text of each region that is to be read."""

    photo: np.ndarray
    truths: list[tuple[Region, str]]

    def whole(self) -> "Sample":
        return Sample(self.photo, [(WHOLE, " ".join(text for _, text in self.truths))])


def osr_photos(data: Path) -> list[Path]:
    """Return the photos whose text is known."""
    texts = sorted((data / "pages/osr/text").iterdir())
    return [next((data / "pages/osr/input").glob(f"{text.stem}.*")) for text in texts]


def osr(data: Path) -> Iterator[Sample]:
    for photo in osr_photos(data):
        text = data / f"pages/osr/text/{photo.stem}.txt"
        yield Sample(load(photo), [(WHOLE, text.read_text(encoding="utf-8"))])


def _typeset(rng: np.random.Generator) -> tuple[np.ndarray, str]:
    """Return a page of random words, so that no engine can guess one from its neighbours."""
    words = VOCABULARY.split()
    size, (width, height) = int(rng.integers(18, 28)), PAGE_SIZE
    font, lines = ImageFont.load_default(size), []
    page = Image.new("RGB", PAGE_SIZE, tuple(rng.integers(215, 236, 3).tolist()))
    ink = (int(rng.integers(20, 90)),) * 3
    for top in range(50, height - 70, round(size * 1.7)):
        line = ""
        while font.getlength(longer := f"{line} {rng.choice(words)}".lstrip()) < width - 120:
            line = longer
        ImageDraw.Draw(page).text((60, top), line, ink, font)
        lines.append(line)
    turned = page.rotate(rng.uniform(-1.5, 1.5), Image.BICUBIC, fillcolor=page.getpixel((0, 0)))
    return np.asarray(turned), "\n".join(lines)


def _through_jpeg(levels: np.ndarray) -> np.ndarray:
    photo = cv2.cvtColor(np.rint(levels).clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2BGR)
    encoded = cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB)


def generated(depth: float, penumbra: float) -> Iterator[Sample]:
    """Yield the same pages each time, photographed with a shadow over about 40% of each.

    The training generator is not used, since unshade has learned its pages.

    Args:
        depth: The share of a pixel's value that the shadow takes.
        penumbra: The blur of its edge, as a standard deviation in pixels.
    """
    for seed in range(GENERATED_PAGES):
        rng = np.random.default_rng(seed)
        page, text = _typeset(rng)
        cover = np.zeros(page.shape, np.float32)
        centre = rng.uniform(0.25, 0.75, 2) * PAGE_SIZE
        cv2.ellipse(cover, (centre.tolist(), (1400, 330), rng.uniform(0, 180)), (1, 1, 1), -1)
        light = 1 - depth * cv2.GaussianBlur(cover, (0, 0), penumbra)
        electrons = ELECTRONS * cv2.GaussianBlur((page / 255 * light) ** GAMMA, (0, 0), 0.7)
        noise = rng.normal(size=page.shape) * np.sqrt(electrons + READ_NOISE**2)
        levels = 255 * (np.maximum(electrons + noise, 0) / ELECTRONS) ** (1 / GAMMA)
        yield Sample(_through_jpeg(levels), [(WHOLE, text)])


def _shaded_across(photo: np.ndarray, boxes: list[list[float]], seed: int) -> np.ndarray:
    """Cast a slanted band of shadow from the middle of each word to well past its end."""
    rng = np.random.default_rng(seed)
    cover = np.zeros(photo.shape, np.float32)
    rows, columns = np.indices(photo.shape[:2])
    for left, top, width, height in boxes:
        down = rows - (top + height / 2)
        past = (columns - (left + width / 2) - rng.uniform(-0.6, 0.6) * down) * rng.choice([-1, 1])
        band = (past > 0) & (past < 1.5 * width)
        # A word keeps its own edge, whatever its neighbours' shadows do.
        cover[band] = 1
        inside = (abs(down) <= height / 2) & (abs(columns - left - width / 2) <= width / 2)
        cover[inside & ~band] = 0
    return _through_jpeg(photo * (1 - WORD_SHADOW * cv2.GaussianBlur(cover, (0, 0), 2)))


def svt(data: Path, shadowed: bool) -> Iterator[Sample]:
    """Yield street photos, with the regions of their labelled words."""
    labels = json.loads((data / "scenes/text/boxes.json").read_text(encoding="utf-8"))
    words = defaultdict(list)
    for word in labels["annotations"]:
        if word.get("text"):
            words[word["image_id"]].append(word)
    for image in labels["images"]:
        if not (labelled := words[image["id"]]):
            continue
        photo = load(data / "scenes/text/input" / image["file_name"])
        if shadowed:
            photo = _shaded_across(photo, [word["bbox"] for word in labelled], image["id"])
        yield Sample(photo, [(_around(*word["bbox"]), word["text"]) for word in labelled])


def _around(left: float, top: float, width: float, height: float) -> Region:
    margin = WORD_MARGIN * min(width, height)
    rows, columns = (
        slice(max(0, round(start - margin)), round(start + length + margin))
        for start, length in ((top, height), (left, width))
    )
    return rows, columns
