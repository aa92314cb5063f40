"""`unshade.read` and `unshade read`, with the real engines."""

import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont
from scenery import PAPER, encoded, page, photograph, unevenness
from test_pdf import FULL_PAGE, STAMP, make_pdf

import unshade
from unshade.ocr import Line
from unshade.ocr.margins import prepared
from unshade.ocr.order import reading_order
from unshade.ocr.render import rendered_pages
from unshade.options import Options

ENGINES = ["rapidocr", "tesseract"]
NOTICE = ["Harbour office", "opens at seven", "and closes when", "the ferry is in"]
TEXT = "\n".join(NOTICE)


def typeset(lines, size=(375, 250), font=None):
    """Return a page with a line every 50 pixels, from (30, 25)."""
    image = Image.new("RGB", size, PAPER)
    for number, line in enumerate(lines):
        place = (30, 25 + 50 * number)
        ImageDraw.Draw(image).text(place, line, (25, 25, 30), font or ImageFont.load_default(32))
    return np.array(image)


def notice(lines=NOTICE, size=(375, 250)):
    return photograph(typeset(lines, size), depth=0.7)


def test_tesseract_reads_in_shadow_only_once_it_is_removed():
    assert unshade.read(notice(), engine="tesseract").text == TEXT
    assert unshade.read(notice(), engine="tesseract", strength=0).text != TEXT


@pytest.mark.parametrize("engine", ENGINES)
def test_boxes_lie_on_the_upright_image(engine):
    exif = Image.Exif()
    exif[0x0112] = 6
    stored = encoded(np.rot90(notice()), "JPEG", quality=95, exif=exif)
    (found,) = unshade.read(stored, engine=engine).pages
    assert (found.width, found.height, found.text) == (375, 250, TEXT)
    for number, line in enumerate(found.lines):
        right = 30 + ImageFont.load_default(32).getlength(line.text)
        top, bottom = 32 + 50 * number, 60 + 50 * number
        assert np.abs(np.subtract(line.box[::2], [(30, top), (right, bottom)])).max() < 13
        assert 0.8 < line.confidence <= 1


def test_every_kind_of_image_is_read():
    grey = notice()[..., 1]
    ink_alone = np.dstack([np.zeros_like(grey), 255 - typeset(NOTICE)[..., 0]])
    turned = Image.fromarray(grey).rotate(180)
    turned.getexif()[0x0112] = 3
    bilevel = Image.fromarray(typeset(NOTICE)[..., 0] > 128)
    for image in grey.astype(np.uint16) * 257, ink_alone, turned, bilevel:
        assert unshade.read(image, engine="tesseract").text == TEXT


@pytest.mark.parametrize("degrees", [0, 3])
def test_a_photo_on_a_white_page_loses_its_shadow(degrees):
    photo = Image.fromarray(photograph(page((500, 660), paper=(190, 185, 170))))
    sheet = Image.new("RGB", (600, 850), "white")
    sheet.paste(photo.rotate(degrees, Image.BICUBIC, fillcolor="white"), (50, 60))
    ImageDraw.Draw(sheet).text((300, 800), "Scanned with a phone", "black")
    seen = prepared(np.asarray(sheet), Options(look="scan"))
    assert unevenness(seen[60:720, 50:550]) < 0.02
    assert np.array_equal(seen[730:], np.asarray(sheet)[730:])


def test_rapidocr_reads_a_page_whichever_way_it_lies_from_many_threads():
    photos = [np.ascontiguousarray(np.rot90(notice(), turns)) for turns in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert [reading.text for reading in pool.map(unshade.read, photos)] == [TEXT] * 4


@pytest.mark.parametrize("choice", [{}, {"engine": "tesseract", "lang": "chi_sim+eng"}])
def test_chinese_is_read_with_english(choice):
    font = ImageFont.truetype("NotoSansCJK-Regular.ttc", 32)
    lines = ["渡轮每天早上七点出发", "Harbour office"]
    assert unshade.read(photograph(typeset(lines, font=font)), **choice).text.splitlines() == lines


def test_rapidocr_reads_a_long_strip_and_a_tight_crop():
    assert unshade.read(typeset(NOTICE, (300, 4000))).text == TEXT
    assert unshade.read(typeset(NOTICE)[30:60, 30:250]).text == NOTICE[0]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("shape", [(1, 1), (13, 7), (2, 9000), (200, 300, 3)])
def test_a_blank_image_of_any_shape_has_no_text(engine, shape):
    (found,) = unshade.read(np.full(shape, 230, np.uint8), engine=engine).pages
    assert (found.height, found.width, found.text, found.lines) == (*shape[:2], "", ())


def placed(text, left, row, width, degrees):
    """Return a line that is 20 pixels high, on a page that is turned."""
    corners = np.array([[(0, 0), (width, 0), (width, 20), (0, 20)]], float) + np.array(
        [left, 28 * row]
    )
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    return Line.found(text, 1, cv2.transform(corners, turn)[0])


@given(st.lists(st.integers(4, 12), min_size=2, max_size=4), st.integers(0, 359), st.randoms())
def test_columns_of_prose_are_read_down_and_a_table_across(lengths, degrees, random):
    span, below = 430 * len(lengths) - 30, max(lengths) + 3
    rows = [[("title", 0, 0, span)]]
    for column, length in enumerate(lengths):
        rows += [
            [(f"{column}.{row}", 430 * column, row + 2, 400 if row % 4 != 3 else 170)]
            for row in range(length)
        ]
    rows.append([("caption", 0, below, span)])
    rows += [
        [(f"item {row}", 0, row, random.randint(60, 380)), (f"price {row}", 450, row, 70)]
        for row in range(below + 1, below + 7)
    ]
    lines = [placed(*line, degrees) for row in rows for line in row]
    random.shuffle(lines)
    found = [[line.text for line in row] for row in reading_order(lines)]
    assert found == [[line[0] for line in row] for row in rows]


@given(st.lists(st.tuples(st.integers(0, 900), st.floats(0, 12), st.integers(0, 300)), max_size=60))
def test_ordering_loses_and_repeats_no_line(places):
    lines = [placed(str(number), *place, 0) for number, place in enumerate(places)]
    ordered = [line for row in reading_order(lines) for line in row]
    assert sorted(ordered, key=lambda line: int(line.text)) == lines


def test_the_command_prints_the_text_and_nothing_else(run):
    result = run("read", "-", input=encoded(notice(), "PNG"))
    assert (result.stdout.decode(), result.stderr) == (TEXT + "\n", "")


def test_a_folder_is_read_in_order_past_a_bad_file(run, put):
    first, second = Image.fromarray(notice()), Image.fromarray(notice(NOTICE[::-1]))
    put("in/10.tif", encoded(first, "TIFF", save_all=True, append_images=[second]))
    put("in/2.pdf", encoded(first, "PDF", resolution=300, quality=95))
    put("in/3.jpg", b"")
    result = run("read", "in", "--engine", "tesseract", "--json", code=1)
    pdf, bad, tiff = map(json.loads, result.stdout.splitlines())
    assert (pdf["input"], pdf["text"], pdf["error"]) == (os.path.join("in", "2.pdf"), TEXT, None)
    assert set(pdf["pages"][0]["lines"][0]) == {"text", "confidence", "box"}
    assert (bad["text"], bad["error"]) == (None, "the file is empty")
    assert "3.jpg: the file is empty" in result.stderr
    assert [leaf["text"].splitlines() for leaf in tiff["pages"]] == [NOTICE, NOTICE[::-1]]
    plain = run("read", "in", "--engine", "tesseract", code=1).stdout.decode()
    assert plain == "".join(f"==> {file['input']} <==\n{file['text']}\n" for file in (pdf, tiff))


def test_a_pdf_is_read_as_it_is_shown_with_its_password(tmp_path):
    sideways = np.rot90(notice(size=(500, 375)))
    pdf = make_pdf([b"q 90 0 0 120 0 0 cm /Scan Do Q"], encoded(sideways, "JPEG", quality=95))
    pdf.pages[0].MediaBox, pdf.pages[0].Rotate = [0, 0, 90, 120], 90
    pdf.save(tmp_path / "a.pdf", encryption=pikepdf.Encryption(user="user", owner="owner"))
    data = (tmp_path / "a.pdf").read_bytes()
    assert unshade.read(data, engine="tesseract", password="user").text == TEXT
    for broken, password, cause in [
        (data, "", "encrypted"),
        (data, "guess", "wrong"),
        (data[:-400], "user", "cut short"),
    ]:
        with pytest.raises(unshade.UnshadeError, match=cause):
            unshade.read(broken, password=password)


@pytest.mark.parametrize(
    ("content", "size"),
    [
        (FULL_PAGE, (500, 375)),
        (FULL_PAGE + b"3 Tr " + STAMP, (500, 375)),
        (FULL_PAGE + STAMP, (2084, 1563)),
    ],
    ids=["bare", "with hidden text", "with type"],
)
def test_a_scan_is_drawn_at_its_own_size_and_type_at_300_dpi(content, size):
    make_pdf([content]).save(file := io.BytesIO())
    assert [drawn.pixels.shape[:2] for drawn in rendered_pages(file, "")] == [size]


def test_an_image_over_the_limit_is_not_drawn(tmp_path):
    make_pdf(Width=40000, Height=40000).save(tmp_path / "a.pdf")
    with pytest.raises(unshade.UnshadeError, match="page 1: 40000 x 40000 pixels is over"):
        unshade.read((tmp_path / "a.pdf").read_bytes())


@pytest.mark.parametrize(
    ("choice", "fix"),
    [
        ({"engine": "tesseract", "lang": "eng+chi_tra_vert"}, "install tesseract-ocr-chi-tra-vert"),
        ({"engine": "tesseract", "lang": "eng; ls"}, "must be like eng"),
        ({"lang": "rus"}, "--engine tesseract"),
        ({"engine": "easy"}, "rapidocr or tesseract"),
    ],
)
def test_a_wrong_engine_or_language_names_the_fix(choice, fix):
    with pytest.raises(unshade.UnshadeError, match=fix):
        unshade.read(notice(), **choice)


def test_a_missing_engine_names_the_command_that_installs_it(run, put, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    with pytest.raises(unshade.UnshadeError, match="pip install rapidocr"):
        unshade.read(notice())
    monkeypatch.setenv("PATH", "")
    result = run("read", put("a.jpg"), "--engine", "tesseract", code=2)
    assert "apt-get install tesseract-ocr" in result.stderr


def test_importing_unshade_loads_no_engine():
    code = "import sys, unshade; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"rapidocr", "ocrmypdf", "pypdfium2", "pikepdf"}.isdisjoint(loaded)
