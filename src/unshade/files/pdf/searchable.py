"""Have OCRmyPDF add a text layer to a PDF, and change nothing else."""

import os
import re
import subprocess
import sys
from itertools import count, groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import pikepdf
from pikepdf import Name

from unshade.errors import UnshadeError
from unshade.files.atomic import blaming_disk
from unshade.files.pdf.layout import pages_without_text
from unshade.files.pdf.streams import copy_pdf, run_qpdf
from unshade.ocr import tesseract

SETTINGS = (
    "--plugin=unshade.ocrmypdf",
    "--output-type=pdf",
    "--optimize=0",
    "--fast-web-view=1000000",  # megabytes: never
    "--tesseract-timeout=86400",  # by default, a slow page is left without text
    "--quiet",
)
LAYER_NAME = re.compile(rb"/OCR-[\w-]{22}")


def _ranges(numbers: list[int]) -> str:
    """Write 1, 2, 3, 7 as 1-3,7-7, since a command line can only be so long."""
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    return ",".join(f"{run[0][1]}-{run[-1][1]}" for run in (list(run) for _, run in runs))


def _ocrmypdf(*arguments: object) -> None:
    # A process of its own: it runs one job at a time, and has its own lock on PDFium.
    command = [sys.executable, "-P", "-m", "ocrmypdf", *SETTINGS, *map(str, arguments)]
    # Its fonts list their glyphs in the order of a set.
    environment = os.environ | tesseract.ONE_THREAD | {"PYTHONHASHSEED": "0"}
    run = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    if run.returncode:
        said = run.stderr.decode(errors="replace").strip().splitlines()
        raise UnshadeError(f"OCRmyPDF failed: {said[-1] if said else run.returncode}")


def _restore_metadata(result: pikepdf.Pdf, original: pikepdf.Pdf) -> None:
    """Undo the dates that OCRmyPDF writes, so that the same input gives the same bytes."""
    for holder, source, key in (
        (result.trailer, original.trailer, Name.Info),
        (result.Root, original.Root, Name.Metadata),
    ):
        if (value := source.get(key)) is not None:
            whole = value if value.is_indirect else original.make_indirect(value)
            holder[key] = result.copy_foreign(whole)
        elif key in holder:
            del holder[key]
    del result.trailer.ID


def _rename_layer(page: pikepdf.Page, number: int) -> None:
    """Replace the random name of a page's new text layer, for the same reason."""
    content = page.obj.get("/Contents")
    if not isinstance(content, pikepdf.Stream):
        return
    for old in LAYER_NAME.findall(content.read_bytes()):
        forms = page.resources.XObject
        new = next(name for copy in count() if (name := f"/OCR-{number}-{copy}") not in forms)
        forms[new] = forms[old.decode()]
        del forms[old.decode()]
        content.write(content.read_bytes().replace(old, new.encode()))


def add_text_layer(
    source: Path, target: Path, lang: str | None, password: str, threads: int
) -> None:
    """Write `source` to `target`, with recognised text on each page that had none."""
    with (
        TemporaryDirectory(prefix="unshade-") as folder,
        pikepdf.open(source, password=password) as pdf,
    ):
        if not (pages := pages_without_text(pdf)):
            copy_pdf(source, target)
            return
        plain, recognised, repeatable = (Path(folder, f"{step}.pdf") for step in range(3))
        with blaming_disk(plain.parent):
            pdf.save(plain)  # without the encryption, which OCRmyPDF refuses
        # Skipping passes over a scan for its stamp; redoing refuses forms and drops tags.
        mode = "skip" if Name.AcroForm in pdf.Root or Name.StructTreeRoot in pdf.Root else "redo"
        _ocrmypdf(
            f"--mode={mode}",
            f"--pages={_ranges(pages)}",
            f"--language={lang or tesseract.DEFAULT_LANGUAGE}",
            f"--jobs={threads}",
            plain,
            recognised,
        )
        with pikepdf.open(recognised) as result, blaming_disk(repeatable.parent):
            _restore_metadata(result, pdf)
            for number in pages:
                _rename_layer(result.pages[number - 1], number)
            result.save(repeatable, deterministic_id=True)
        if pdf.is_encrypted:
            job = {"copyEncryption": str(source), "encryptionFilePassword": password}
            run_qpdf(job | {"inputFile": str(repeatable)}, target)
        else:
            copy_pdf(repeatable, target)
