"""Recognise with the Tesseract program."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

from unshade.errors import UnshadeError
from unshade.ocr.installing import missing_language, missing_tesseract
from unshade.ocr.reading import Line, Rows

DEFAULT_LANGUAGE = "eng"
ONE_THREAD = {"OMP_THREAD_LIMIT": "1"}  # its threads spin, and on a busy machine take far longer
# Tesseract cuts Chinese and Japanese, which have no spaces, into words.
UNSPACED = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
FALSE_SPACE = re.compile(f"(?<={UNSPACED}) (?={UNSPACED})")


def _run(*arguments: str, image: bytes = b"") -> str:
    environment = os.environ | ONE_THREAD
    try:
        run = subprocess.run(
            ["tesseract", *arguments], input=image, env=environment, capture_output=True
        )
    except FileNotFoundError as error:
        raise missing_tesseract() from error
    if run.returncode:
        cause = " ".join(run.stderr.decode(errors="replace").split())
        raise UnshadeError(f"Tesseract failed: {cause or f'exit code {run.returncode}'}")
    return run.stdout.decode(errors="replace")


def check(lang: str | None) -> None:
    installed = _run("--list-langs").splitlines()[1:]
    for name in (lang or DEFAULT_LANGUAGE).split("+"):
        if not re.fullmatch(r"\w[\w/.-]*", name):
            raise UnshadeError(f"lang must be like eng or eng+chi_sim, not {lang!r}")
        if name not in installed:
            raise missing_language(name, installed)


def _rows(table: str) -> Rows:
    words = defaultdict(list)
    # The columns: level, page, block, paragraph, line, word, four of the box, confidence, text.
    for record in table.split("\n")[1:-1]:
        fields = record.split("\t", 11)
        if fields[11].strip():
            words[tuple(fields[2:5])].append(fields)
    rows = []
    for line in words.values():
        left, top, width, height, confidence = np.array([word[6:11] for word in line], float).T
        x, y = (left.min(), (left + width).max()), (top.min(), (top + height).max())
        corners = np.array([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])])
        text = FALSE_SPACE.sub("", " ".join(word[11] for word in line))
        rows.append([Line.found(text, confidence.mean() / 100, corners)])
    return rows


def run_on(pages: Sequence[np.ndarray], *arguments: str) -> str:
    """Return what Tesseract prints for grey or RGB images."""
    ordered = [cv2.cvtColor(page, cv2.COLOR_RGB2BGR) if page.ndim == 3 else page for page in pages]
    plain = [cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE]
    tiff = cv2.imencodemulti(".tiff", ordered, plain)[1]
    return _run("stdin", "stdout", *arguments, image=tiff.tobytes())


def recognise(photo: np.ndarray, cleaned: np.ndarray, lang: str | None) -> Rows:
    return _rows(run_on([cleaned], "-l", lang or DEFAULT_LANGUAGE, "-c", "tessedit_create_tsv=1"))
