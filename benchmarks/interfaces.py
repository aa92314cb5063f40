"""Every feature through every interface: `python -m benchmarks.interfaces PAGE SCENE`."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np

import unshade
from benchmarks import peers
from benchmarks.folders import load
from benchmarks.scenes import EXISTING
from benchmarks.server import call, multipart, server
from benchmarks.sizes import saved_at, scaled
from benchmarks.speed import normalise
from benchmarks.tables import print_table
from benchmarks.timing import PROGRAM, UNSHADE, cost, race

SIZES = 0.3, 12, 48  # MP
RECODE = "import cv2, sys; cv2.imwrite(sys.argv[2], cv2.imread(sys.argv[1]))"

Race = tuple[dict[str, Callable[[], object]], int]  # a peer, then ours; and how many rounds


def _post(port: int, path: str, body: bytes) -> None:
    if (status := call(port, path, body)) != 200:
        raise RuntimeError(f"{path} answered {status}")


def _in_memory(page: np.ndarray, scene: np.ndarray) -> Iterator[Race]:
    mask = unshade.detect(scene).mask
    with peers.leptonica_image(page) as pix:
        runners = {
            "Leptonica Simple": partial(normalise, peers.leptonica_simple, pix),
            "`remove`, a page": partial(unshade.remove, page),
            "`remove`, scan look": partial(unshade.remove, page, look="scan"),
            "`remove`, a scene": partial(unshade.remove, scene),
            "`detect().mask`, a page": lambda: unshade.detect(page).mask,
            "`clean_mask`": partial(unshade.clean_mask, mask),
        }
        yield runners, 9


def _encoded(jpeg: bytes, port: int) -> Race:
    def recode() -> object:
        return cv2.imencode(".jpg", cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))

    posts = {
        f"Server, `{path}`": partial(_post, port, path, multipart(jpeg))
        for path in ("/remove", "/mask", "/preview")
    }
    return {
        "OpenCV, decoding and encoding": recode,
        "`remove`, JPEG bytes": partial(unshade.remove, jpeg),
        **posts,
    }, 5


def _commands(jpeg: Path, pdf: Path) -> Race:
    out = jpeg.with_name("out")
    commands = {
        "A script that does only that": [sys.executable, "-c", RECODE, jpeg, f"{out}.jpg"],
        "`unshade`, a JPEG": [*UNSHADE, jpeg],
        "`unshade`, a JPEG to a PDF": [*UNSHADE, jpeg, "-o", f"{out}.pdf"],
        "`unshade`, a PDF": [*UNSHADE, pdf],
        "`unshade mask`": [*PROGRAM, "mask", "--overwrite", jpeg],
    }
    return {name: partial(cost, command) for name, command in commands.items()}, 3


def _reading(jpeg: Path, port: int) -> Race:
    data = jpeg.read_bytes()
    return {
        "`read(strength=0)`": partial(unshade.read, data, strength=0),
        "`read`": partial(unshade.read, data),
        '`read(engine="tesseract")`': partial(unshade.read, data, engine="tesseract"),
        "`unshade read`": partial(cost, [*PROGRAM, "read", jpeg]),
        "Server, `/read`": partial(_post, port, "/read", multipart(data)),
    }, 1


def _searchable(pdf: Path) -> Race:
    ocrmypdf, out = [sys.executable, "-m", "ocrmypdf"], pdf.with_name("out.pdf")
    commands = {
        "OCRmyPDF alone": [*ocrmypdf, pdf, out],
        "With the plugin": [*ocrmypdf, "--plugin", "unshade.ocrmypdf", pdf, out],
        "`unshade --ocr`": [*UNSHADE, "--ocr", pdf],
    }
    return {name: partial(cost, command) for name, command in commands.items()}, 1


def _races(jpeg: Path, scene: np.ndarray, port: int, ocr: bool) -> Iterator[Race]:
    pdf = jpeg.with_suffix(".pdf")
    cost([*UNSHADE, jpeg, "--strength", 0, "-o", pdf])
    yield from _in_memory(load(jpeg), scene)
    yield _encoded(jpeg.read_bytes(), port)
    yield _commands(jpeg, pdf)
    if ocr:
        yield _reading(jpeg, port)
        yield _searchable(pdf)


@click.command()
@click.argument("page", type=EXISTING)
@click.argument("scene", type=EXISTING)
@click.option("--ocr/--no-ocr", default=True, help="Include recognition, which takes minutes.")
def main(page: Path, scene: Path, ocr: bool) -> None:
    """Time photos of a PAGE and a SCENE at three sizes, each group beside its peer."""
    rows = defaultdict(list)
    with TemporaryDirectory() as scratch, server() as (_, port):
        for megapixels in SIZES:
            jpeg = saved_at(page, megapixels, Path(scratch))
            for runners, rounds in _races(jpeg, scaled(load(scene), megapixels), port, ocr):
                # The first size also loads the models, which a median leaves out.
                (peer, par), *ours = race(runners, max(rounds, 3 * (megapixels < 1))).items()
                rows[f"**{peer}**"].append(f"{par * 1000:,.0f} ms")
                for name, seconds in ours:
                    rows[name].append(f"{seconds / par:.2f}")
    header = "Time, over the peer's above it", *(f"{megapixels} MP" for megapixels in SIZES)
    print_table([header, *((name, *cells) for name, cells in rows.items())])


if __name__ == "__main__":
    main()
