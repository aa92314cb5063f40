"""How much more of the text is read after unshade. docs/ocr.md has the results."""

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click
import cv2
import numpy as np
import ocrmypdf
import pypdfium2

import unshade
import unshade.ocrmypdf
from benchmarks import ocr_sets
from benchmarks.metrics import words_missed
from benchmarks.ocr_sets import Sample
from benchmarks.peers import PEERS, Method
from benchmarks.tables import print_table
from benchmarks.timing import UNSHADE, cost
from unshade.ocr.tesseract import run_on

Engine = Callable[[Sequence[np.ndarray]], list[str]]
Table = Iterator[tuple[str, ...]]

HARD, SOFT = 0.7, 12  # penumbras
DEPTHS = (0.8, 0.85, 0.9, 0.93, 0.95)
UNTOUCHED: dict[str, Method] = {"Untouched": lambda photo: photo}
SCAN: dict[str, Method] = {"unshade, scan look": partial(unshade.remove, look="scan")}
METHODS = UNTOUCHED | SCAN | {"unshade, natural": unshade.remove} | PEERS


def tesseract(images: Sequence[np.ndarray], *arguments: str) -> list[str]:
    return run_on(images, *arguments).split("\f")


def reader(
    images: Sequence[np.ndarray], engine: str = "rapidocr", strength: float = 0
) -> list[str]:
    return [unshade.read(image, engine=engine, strength=strength).text for image in images]


def plain_rapidocr(images: Sequence[np.ndarray]) -> list[str]:
    from rapidocr import RapidOCR  # after unshade, which switches off telemetry

    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": cv2.getNumThreads()}
    engine = RapidOCR(params={"Global.log_level": "critical"} | threads)
    return [" ".join(engine(image[..., ::-1].copy()).txts or ()) for image in images]


def missed(samples: Sequence[Sample], method: Method, engine: Engine) -> str:
    images, truths = [], []
    for sample in samples:
        cleaned = method(sample.photo)
        images += [np.ascontiguousarray(cleaned[region]) for region, _ in sample.truths]
        truths += [text for _, text in sample.truths]
    return mean_missed(engine(images), truths)


def mean_missed(texts: Sequence[str], truths: Sequence[str]) -> str:
    return f"{np.mean([words_missed(*pair) for pair in zip(texts, truths, strict=True)]):.2f}%"


def compare(
    sets: Mapping[str, Iterator[Sample]],
    engines: Mapping[str, Engine],
    methods: Mapping[str, Method],
) -> Table:
    yield "Set", "Engine", *methods
    for title, photos in sets.items():
        samples = list(photos)
        for name, engine in engines.items():
            yield title, name, *(missed(samples, method, engine) for method in methods.values())


def three_engines(layout: str) -> dict[str, Engine]:
    sauvola = ("-c", "thresholding_method=2")
    return {
        "Tesseract": lambda images: tesseract(images, "--psm", layout),
        "Tesseract, Sauvola": lambda images: tesseract(images, "--psm", layout, *sauvola),
        "RapidOCR": reader,
    }


def _page_sets(data: Path) -> dict[str, Iterator[Sample]]:
    return {
        "OSR": ocr_sets.osr(data),
        "Hard": ocr_sets.generated(0.6, HARD),
        "Deep": ocr_sets.generated(0.85, SOFT),
        "Clean": ocr_sets.generated(0, SOFT),
    }


def pages(data: Path) -> Table:
    return compare(_page_sets(data), three_engines("6"), METHODS)


def _street_sets(data: Path) -> dict[str, Iterator[Sample]]:
    return {"SVT": ocr_sets.svt(data, False), "SVT, shadowed": ocr_sets.svt(data, True)}


def words(data: Path) -> Table:
    return compare(_street_sets(data), three_engines("7"), METHODS)


def _reading(sets: Mapping[str, Iterator[Sample]], engines: Sequence[str]) -> Table:
    yield "Set", "Engine", "`--strength 0`", "Default"
    for title, photos in sets.items():
        samples = list(photos)
        for engine in engines:
            ways = (partial(reader, engine=engine, strength=strength) for strength in (0, 1))
            yield title, engine, *(missed(samples, UNTOUCHED["Untouched"], way) for way in ways)


def read(data: Path) -> Table:
    return _reading(_page_sets(data), ["rapidocr", "tesseract"])


def streets(data: Path) -> Table:
    sets = {title: map(Sample.whole, photos) for title, photos in _street_sets(data).items()}
    return _reading(sets, ["rapidocr"])


def depth(data: Path) -> Table:
    sets = {f"{depth:.0%} deep": ocr_sets.generated(depth, SOFT) for depth in DEPTHS}
    return _reading(sets, ["rapidocr"])


def stock(data: Path) -> Table:
    engines = {"RapidOCR's own pipeline": plain_rapidocr}
    return compare({"OSR": ocr_sets.osr(data)}, engines, UNTOUCHED | SCAN)


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _run_ocrmypdf(source: Path, target: Path, **options: object) -> tuple[float, float]:
    """Return the CPU seconds of a run, and those of them that shadow removal took."""
    removal, clean = [], unshade.ocrmypdf.for_ocr

    def timed(image: object, options: object) -> object:
        image.load()  # OCRmyPDF's own work
        started = time.process_time()
        cleaned = clean(image, options)
        removal.append(time.process_time() - started)
        return cleaned

    started = _cpu_seconds()
    with patch("unshade.ocrmypdf.for_ocr", timed):
        ocrmypdf.ocr(source, target, jobs=1, progress_bar=False, **options)
    return _cpu_seconds() - started, sum(removal)


def _bound(photos: Sequence[Path], target: Path) -> Path:
    cost([*UNSHADE, *photos, "--strength", 0, "-o", target])
    return target


def _text_layers(pdf: Path) -> list[str]:
    with pypdfium2.PdfDocument(pdf) as document:
        texts = [page.get_textpage().get_text_range() for page in document]
    return [text.replace("\ufffe", "-\n") for text in texts]  # PDFium's mark for a line's hyphen


def _large_photo(data: Path) -> Path:
    return max((data / "pages/photos").iterdir(), key=lambda path: ocr_sets.load(path).size)


def plugin(data: Path) -> Table:
    yield "Input", "Missed without", "With", "CPU time without", "With", "Of that, shadow removal"
    truths = [sample.truths[0][1] for sample in ocr_sets.osr(data)]
    with TemporaryDirectory() as scratch:
        book = _bound(ocr_sets.osr_photos(data), Path(scratch, "osr.pdf"))
        large, result = _bound([_large_photo(data)], Path(scratch, "a.pdf")), Path(scratch, "b.pdf")
        for title, source, options in (
            ("OSR", book, {}),
            ("OSR, `--deskew`", book, {"deskew": True}),
            ("One page of 12 MP", large, {}),
        ):
            scores, seconds = [], []
            for plugins in [], ["unshade.ocrmypdf"]:
                total, removal = _run_ocrmypdf(source, result, plugins=plugins, **options)
                scores.append(mean_missed(_text_layers(result), truths) if source is book else "")
                seconds.append(f"{total:.1f} s")
            yield title, *scores, *seconds, f"{removal / total:.1%}"


PARTS = {part.__name__: part for part in (read, streets, depth, pages, words, stock, plugin)}


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--only", type=click.Choice(PARTS), multiple=True, default=list(PARTS))
def main(data: Path, only: tuple[str, ...]) -> None:
    """Measure OCR before and after unshade. docs/ocr.md describes the folder DATA."""
    for part in only:
        print_table(PARTS[part](data))


if __name__ == "__main__":
    main()
