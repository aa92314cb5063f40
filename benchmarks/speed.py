"""Speed and memory, each beside a peer or a baseline from the same run."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import unshade
from benchmarks import peers
from benchmarks.folders import load
from benchmarks.sizes import saved_at, scaled
from benchmarks.tables import Row
from benchmarks.timing import UNSHADE, cost, median_cost, race


def normalise(method: Callable[[int], AbstractContextManager[int]], pix: int) -> None:
    with method(pix):
        pass


def arrays(photo: np.ndarray) -> Iterator[Row]:
    yield "Array in memory", "Time", "Leptonica's faster time over it"
    for megapixels in 0.3, 12, 48:
        pixels = scaled(photo, megapixels)
        with peers.leptonica_image(pixels) as pix:
            leptonica = {
                "Leptonica Simple": partial(normalise, peers.leptonica_simple, pix),
                "Leptonica Morph": partial(normalise, peers.leptonica_morph, pix),
            }
            ours = {
                "unshade": partial(unshade.remove, pixels),
                "unshade, scan look": partial(unshade.remove, pixels, look="scan"),
            }
            times = race(leptonica | ours, 21 if megapixels < 20 else 5)
        if megapixels == 12:
            others = list(peers.PEERS.items())[1:]
            times |= race({name: partial(method, pixels) for name, method in others}, 3)
        best = min(times[name] for name in leptonica)
        for name, seconds in times.items():
            yield f"{megapixels} MP, {name}", f"{seconds * 1000:.0f} ms", f"{best / seconds:.2f}x"


def scene(photo: np.ndarray) -> Iterator[Row]:
    yield "A 12 MP scene in memory", "Time", "Leptonica's time over it"
    pixels = scaled(photo, 12)
    with peers.leptonica_image(pixels) as pix:
        runners = {
            "Leptonica Simple": partial(normalise, peers.leptonica_simple, pix),
            "unshade": partial(unshade.remove, pixels),
            "unshade, no guard": partial(unshade.remove, pixels, guard=False),
        }
        times = race(runners, 15)
    for name, seconds in times.items():
        yield name, f"{seconds * 1000:.0f} ms", f"{times['Leptonica Simple'] / seconds:.2f}x"


def command(photo: Path, scratch: Path) -> Iterator[Row]:
    yield "One 12 MP JPEG, start-up included", "Time", "Memory", "ImageMagick's time over it"
    theirs = cost([*peers.imagemagick_command(photo, scratch / "theirs.jpg")])
    ours = median_cost([*UNSHADE, photo, "-o", scratch / "ours.jpg"], 5)
    for name, (seconds, megabytes) in ("ImageMagick", theirs), ("unshade", ours):
        yield name, f"{seconds:.2f} s", f"{megabytes:.0f} MB", f"{theirs.seconds / seconds:.1f}x"


def folder(photo: Path, scratch: Path) -> Iterator[Row]:
    yield "Sixty 12 MP JPEGs", "Time", "Over OpenCV's"
    inputs, copies = scratch / "folder", scratch / "copies"
    inputs.mkdir()
    copies.mkdir()
    files = [Path(shutil.copy(photo, inputs / f"{number}.jpg")) for number in range(60)]

    def recode() -> None:
        with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
            list(pool.map(lambda file: cv2.imwrite(copies / file.name, cv2.imread(file)), files))

    baseline = "OpenCV, only decoding and encoding"
    ours = partial(cost, [*UNSHADE, inputs, "-o", scratch / "cleaned"])
    times = race({baseline: recode, "unshade": ours}, 3)
    for name, seconds in times.items():
        yield name, f"{seconds:.2f} s", f"{seconds / times[baseline]:.2f}x"


def large_inputs(photo: Path, scratch: Path) -> Iterator[Row]:
    yield "Through the command", "Time", "Memory"
    pixels = load(photo)
    inputs = {f"{size} MP JPEG": saved_at(photo, size, scratch) for size in (0.3, 48, 200)}
    inputs["48 MP PNG"] = scratch / "48.png"
    cv2.imwrite(scratch / "48.png", scaled(pixels, 48))
    page = Image.fromarray(scaled(pixels, 2))
    for count in 50, 500:
        inputs[f"PDF of {count} scans of 2 MP"] = path = scratch / f"{count}.pdf"
        page.save(path, save_all=True, append_images=[page] * (count - 1), resolution=150)
    costs = {name: cost([*UNSHADE, path]) for name, path in inputs.items()}
    Image.new("1", (40000, 40000)).save(scratch / "huge.png")
    capped = ["prlimit", f"--as={3 * 10**9}", *UNSHADE, scratch / "huge.png"]
    costs["1,600 MP PNG, refused under a 3 GB cap"] = cost(capped, code=1)
    for name, (seconds, megabytes) in costs.items():
        yield name, f"{seconds:.2f} s", f"{megabytes:.0f} MB"
