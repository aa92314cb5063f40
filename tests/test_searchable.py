"""The OCRmyPDF plugin and `--ocr`, with the real programs."""

import json
import re
import subprocess
import sysconfig
from pathlib import Path

import numpy as np
import ocrmypdf
import pikepdf
import pypdfium2
import pytest
from scenery import SENTENCES, encoded, page, photograph, unevenness
from test_pdf import FULL_PAGE, STAMP, TEXT, make_pdf, rendered

PHOTO = photograph(np.roll(page((750, 1000), type_size=19, lines=10), 450, axis=0), depth=0.65)
JPEG = encoded(PHOTO, "JPEG", quality=90)
PLUGIN = {"plugins": ["unshade.ocrmypdf"], "progress_bar": False}
DOCS = (Path(__file__).parent.parent / "docs/ocr.md").read_text("utf-8")


def scan(contents=(FULL_PAGE,)):
    return make_pdf(contents, JPEG, Width=750, Height=1000)


def texts(path, password=None):
    with pypdfium2.PdfDocument(path, password=password) as pdf:
        return [leaf.get_textpage().get_text_range() for leaf in pdf]


def share_read(text):
    """Return the share of the photo's 10 lines that are in a text, word for word."""
    return sum(" ".join(text.split()).count(sentence) for sentence in SENTENCES) / 10


def scan_bytes(path):
    with pikepdf.open(path) as pdf:
        return pdf.pages[0].Resources.XObject.Scan.read_raw_bytes()


@pytest.fixture(autouse=True)
def _in_empty_folder(run):
    scan().save("in.pdf")


def test_the_plugin_cleans_only_what_ocr_sees_and_only_when_named():
    scan([FULL_PAGE] * 2).save("two.pdf")
    ocrmypdf.ocr("two.pdf", "with.pdf", output_type="pdf", optimize=0, jobs=2, **PLUGIN)
    ocrmypdf.ocr("in.pdf", "without.pdf", output_type="pdf", optimize=0, progress_bar=False)
    first, second = texts("with.pdf")
    assert first == second
    assert share_read(first) >= 0.8
    assert share_read(texts("without.pdf")[0]) < 0.5
    assert scan_bytes("with.pdf") == JPEG


def test_an_option_cleans_the_visible_scans_and_leaves_type_as_type():
    pdf = scan([FULL_PAGE, TEXT])
    pdf.save("mixed.pdf")
    before = Path("mixed.pdf").read_bytes()
    flags = "--plugin unshade.ocrmypdf --unshade-visible --unshade-look scan --skip-text"
    flags += " --unshade-no-guard"
    command = [Path(sysconfig.get_path("scripts"), "ocrmypdf"), *flags.split(), "--no-use-threads"]
    subprocess.run([*command, "--output-type=pdf", "mixed.pdf", "out.pdf"], check=True)
    photo = rendered("out.pdf")[0]
    assert unevenness(photo) < 0.03
    assert np.median(photo) > 250
    assert share_read(texts("out.pdf")[0]) >= 0.8
    with pikepdf.open("out.pdf") as result:
        assert result.pages[1].Contents.read_bytes() == TEXT
    assert Path("mixed.pdf").read_bytes() == before


def test_the_paperless_recipe_works_with_the_arguments_that_paperless_passes():
    (recipe,) = re.findall(r"PAPERLESS_OCR_USER_ARGS: '(.*)'", DOCS)
    make_pdf(photo=PHOTO[::-1, ::-1], Width=750, Height=1000).save("turned.pdf")
    defaults = {"use_threads": True, "skip_text": True, "deskew": True, "rotate_pages": True}
    arguments = (
        defaults
        | {"output_type": "pdf", "rotate_pages_threshold": 2, "progress_bar": False}
        | json.loads(recipe)
    )
    ocrmypdf.ocr("turned.pdf", "out.pdf", sidecar="out.txt", **arguments)
    assert share_read(Path("out.txt").read_text("utf-8")) >= 0.8
    assert unevenness(rendered("out.pdf")[0]) > 0.5


@pytest.mark.parametrize(
    ("option", "cause"),
    [({"unshade_strength": 2}, "from 0 to 1"), ({"unshade_guard": "no.guard"}, "cannot read")],
)
def test_a_bad_plugin_option_is_refused(option, cause):
    with pytest.raises(ocrmypdf.BadArgsError, match=cause):
        ocrmypdf.ocr("in.pdf", "out.pdf", **option, **PLUGIN)


def test_photos_become_the_same_searchable_book_each_time(run, put):
    photos = put("1.jpg", JPEG), put("2.png", encoded(np.full((90, 60), 230, np.uint8), "PNG"))
    result = run(*photos, "-o", "book.pdf", "--ocr", "--jobs", 2)
    assert (result.stdout, result.stderr) == (b"", "")
    first, blank = texts("book.pdf")
    assert (share_read(first) >= 0.8, blank) == (True, "")
    assert unevenness(rendered("book.pdf")[0]) < 0.03
    again = run(*photos, "-o", "-", "--ocr", "--jobs", 1)
    assert again.stdout == Path("book.pdf").read_bytes()


def test_only_pages_without_text_are_recognised_and_the_rest_stays(run):
    pdf = scan([FULL_PAGE + b"3 Tr " + TEXT, TEXT, FULL_PAGE + STAMP])
    with pdf.open_metadata(set_pikepdf_as_editor=False) as metadata:
        metadata["dc:title"] = "Fähre"
    pdf.save("a.pdf", encryption=pikepdf.Encryption(user="user", owner="owner"))
    run("a.pdf", "--ocr", "--password", "user")
    before, after = texts("a.pdf", "user"), texts("a.unshaded.pdf", "owner")
    assert after[:2] == before[:2]
    assert share_read(after[2]) >= 0.8
    assert "No. 000123" in after[2]
    with pikepdf.open("a.unshaded.pdf", password="user") as result:
        assert result.is_encrypted
        assert dict(result.docinfo) == {"/Title": "Fähre"}
        assert result.Root.Metadata.read_bytes() == pdf.Root.Metadata.read_bytes()
        assert result.check_pdf_syntax() == []


def test_a_pdf_that_has_its_text_is_left_as_it_is(run):
    scan([TEXT]).save("a.pdf")
    run("a.pdf", "--ocr")
    assert Path("a.unshaded.pdf").read_bytes() == Path("a.pdf").read_bytes()


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        ("--ocr -o out.jpg", "--ocr writes PDFs"),
        ("--ocr --lang chi_tra_vert", "install tesseract-ocr-chi-tra-vert"),
        ("--lang eng", "--lang is for --ocr"),
    ],
)
def test_ocr_that_cannot_be_done_is_refused_at_once(run, arguments, fix):
    assert fix in run("in.pdf", *arguments.split(), code=2).stderr
    assert [path.name for path in Path().iterdir()] == ["in.pdf"]
