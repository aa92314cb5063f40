"""Have OCRmyPDF add a text layer to a PDF, and change nothing else."""

import os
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


def _ranges(numbers: list[int]) -> str:
    """Write 1, 2, 3, 7 as 1-3,7-7, since a command line can only be so long."""
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    return ",".join(f"{run[0][1]}-{run[-1][1]}" for run in (list(run) for _, run in runs))


def _ocrmypdf(*arguments: object) -> None:
    # A process of its own: it runs one job at a time, and has its own lock on PDFium.
    command = [sys.executable, "-P", "-m", "ocrmypdf", *SETTINGS, *map(str, arguments)]
    # Its fonts list their glyphs in the order of a set.
    environment = os.environ | {"PYTHONHASHSEED": "0"}
    run = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    if run.returncode:
        said = run.stderr.decode(errors="replace").strip().splitlines()
        raise UnshadeError(f"OCRmyPDF failed: {said[-1] if said else run.returncode}")


def _forms(page: pikepdf.Page) -> pikepdf.Object:
    return page.resources.get("/XObject", pikepdf.Dictionary())


def _make_repeatable(result: pikepdf.Pdf, original: pikepdf.Pdf) -> None:
    """Undo the dates and random names that OCRmyPDF writes."""
    for holder, source, key in (
        (result.trailer, original.trailer, Name.Info),
        (result.Root, original.Root, Name.Metadata),
    ):
        if key in source:
            holder[key] = result.copy_foreign(original.make_indirect(source[key]))
        elif key in holder:
            del holder[key]
    del result.trailer.ID
    taken = set[str]().union(*(_forms(page).keys() for page in original.pages))
    names = (name for number in count(1) if (name := f"/OCR-{number}") not in taken)
    for page in result.pages:
        forms = _forms(page)
        for old in set(forms.keys()) - taken:
            content = page.obj.get("/Contents")
            # Pages may share their resources, so a new form need not be this page's.
            if isinstance(content, pikepdf.Stream) and old.encode() in content.read_bytes():
                taken.add(new := next(names))
                forms[new] = forms[old]
                del forms[old]
                content.write(content.read_bytes().replace(old.encode(), new.encode()))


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
            _make_repeatable(result, pdf)
            result.save(repeatable, deterministic_id=True)
        if pdf.is_encrypted:
            job = {"copyEncryption": str(source), "encryptionFilePassword": password}
            run_qpdf(job | {"inputFile": str(repeatable)}, target)
        else:
            copy_pdf(repeatable, target)
