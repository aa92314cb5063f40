import io
import zlib
from pathlib import Path

import cv2
import numpy as np
import pikepdf
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pikepdf import Dictionary, Name
from PIL import Image, ImageChops, ImageCms, ImageOps
from scenery import encoded, page, shadowed, unevenness

from unshade.files.pdf.samples import image_content

FULL_PAGE = b"q 375 0 0 500 0 0 cm /Scan Do Q "
TEXT = b"BT /Font 12 Tf 14 TL 30 450 Td " + b"(The harbour office opens at seven) ' " * 12 + b"ET "
RULE = b"1 0 0 rg 10 10 40 5 re f "
STAMP = b"BT /Font 8 Tf 300 10 Td (No. 000123) Tj ET "


def make_pdf(contents=(FULL_PAGE,), photo=None, **entries):
    """Return a PDF with a page for each content stream, all drawing on one image."""
    photo = shadowed() if photo is None else photo
    pdf = pikepdf.new()
    described = {
        "Width": 375,
        "Height": 500,
        "BitsPerComponent": 8,
        "ColorSpace": Name.DeviceRGB,
        "Filter": Name.DCTDecode,
    }
    data = photo if isinstance(photo, bytes) else encoded(photo, "JPEG", quality=60)
    scan = pdf.make_stream(data, Subtype=Name.Image, **described | entries)
    images = Dictionary(Scan=scan)
    form = pdf.make_stream(
        b"/Scan Do",
        Subtype=Name.Form,
        BBox=[0, 0, 1, 1],
        Matrix=[375, 0, 0, 500, 0, 0],
        Resources=Dictionary(XObject=images),
    )
    font = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica)
    for content in contents:
        leaf = pdf.add_blank_page(page_size=(375, 500))
        leaf.Resources = Dictionary(
            XObject=Dictionary(Scan=scan, Form=form), Font=Dictionary(Font=font)
        )
        leaf.Contents = pdf.make_stream(content)
    return pdf


def rendered(path, password=None):
    with pypdfium2.PdfDocument(path, password=password) as pdf:
        return [np.array(leaf.render().to_pil().convert("RGB")) for leaf in pdf]


def test_a_scan_is_cleaned_and_everything_else_stays(run):
    pdf = make_pdf([FULL_PAGE + RULE + b"3 Tr " + TEXT] * 2)
    pdf.pages[1].Rotate, pdf.pages[1].CropBox = 90, [5, 5, 370, 495]
    pdf.docinfo.Title = "Fähre"
    with pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("Second", 1))
    pdf.save("a.pdf")
    run("a.pdf", "-o", "b.pdf")
    assert unevenness(rendered("b.pdf")[0]) < 0.03
    with pikepdf.open("b.pdf") as result:
        assert result.check_pdf_syntax() == []
        for before, after in zip(pdf.pages, result.pages, strict=True):
            assert after.Contents.read_bytes() == before.Contents.read_bytes()
            assert (list(after.cropbox), after.get("/Rotate")) == (
                list(before.cropbox),
                before.get("/Rotate"),
            )
        assert (result.docinfo.Title, result.open_outline().root[0].title) == ("Fähre", "Second")
    assert Path("b.pdf").stat().st_size < 1.5 * Path("a.pdf").stat().st_size
    run("a.pdf", "-o", "c.pdf", "--jobs", 1)
    assert Path("b.pdf").read_bytes() == Path("c.pdf").read_bytes()


@pytest.mark.parametrize(
    "content",
    [b"/Form Do", TEXT + FULL_PAGE, FULL_PAGE + STAMP],
    ids=["in a form", "over text", "stamped"],
)
def test_scans_are_found_however_they_are_drawn(run, content):
    make_pdf([content]).save("a.pdf")
    run("a.pdf")
    assert unevenness(rendered("a.unshaded.pdf")[0]) < 0.03


@pytest.mark.parametrize(
    "contents",
    [[FULL_PAGE + TEXT], [TEXT + b"300 0 0 250 30 10 cm /Scan Do"], [FULL_PAGE, FULL_PAGE + TEXT]],
    ids=["background", "figure", "shared background"],
)
def test_pictures_on_born_digital_pages_are_left_alone(run, contents):
    make_pdf(contents).save("a.pdf")
    run("a.pdf")
    assert Path("a.unshaded.pdf").read_bytes() == Path("a.pdf").read_bytes()


FLATE = {"Filter": Name.FlateDecode}
GREY = shadowed()[..., 1]
ENCODINGS = {
    "flate": (zlib.compress(shadowed().tobytes()), FLATE),
    "16-bit": (
        zlib.compress((shadowed().astype(">u2") * 256).astype(">u2").tobytes()),
        FLATE | {"BitsPerComponent": 16},
    ),
    "inverted": (
        zlib.compress((~GREY).tobytes()),
        FLATE | {"ColorSpace": Name.DeviceGray, "Decode": [1, 0]},
    ),
    "deflated JPEG": (
        zlib.compress(encoded(shadowed(), "JPEG")),
        {"Filter": [Name.FlateDecode, Name.DCTDecode]},
    ),
    "inverted JPEG": (encoded(~GREY, "JPEG"), {"ColorSpace": Name.DeviceGray, "Decode": [1, 0]}),
    "CMYK JPEG": (
        encoded(Image.fromarray(shadowed()).convert("CMYK"), "JPEG"),
        {"ColorSpace": Name.DeviceCMYK, "Decode": [1, 0] * 4},
    ),
    "CMYK": (
        zlib.compress(Image.fromarray(shadowed()).convert("CMYK").tobytes()),
        FLATE | {"ColorSpace": Name.DeviceCMYK},
    ),
    "CMYK JPEG as stored": (
        encoded(ImageChops.invert(Image.fromarray(shadowed()).convert("CMYK")), "JPEG"),
        {"ColorSpace": Name.DeviceCMYK},
    ),
    "calibrated": (
        zlib.compress(GREY.tobytes()),
        FLATE | {"ColorSpace": [Name.CalGray, Dictionary(WhitePoint=[0.95, 1, 1.09], Gamma=2.2)]},
    ),
    "Lab": (
        zlib.compress(cv2.cvtColor(shadowed(), cv2.COLOR_RGB2Lab).tobytes()),
        FLATE
        | {"ColorSpace": [Name.Lab, Dictionary(WhitePoint=[0.96, 1, 0.82], Range=[-128, 127] * 2)]},
    ),
    "JPEG 2000": (encoded(shadowed(), "JPEG2000"), {"Filter": Name.JPXDecode}),
    "palette": (
        zlib.compress((~GREY).tobytes()),
        FLATE
        | {
            "ColorSpace": [
                Name.Indexed,
                Name.DeviceRGB,
                255,
                np.arange(255, -1, -1, dtype=np.uint8).repeat(3).tobytes(),
            ]
        },
    ),
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_every_encoding_of_a_scan_comes_out_the_right_way_round(run, name):
    data, entries = ENCODINGS[name]
    make_pdf(photo=data, **entries).save("a.pdf")
    run("a.pdf")
    (result,) = rendered("a.unshaded.pdf")
    assert unevenness(result) < 0.04
    assert np.median(result) == pytest.approx(229, abs=10)


@given(
    bits=st.sampled_from([2, 4, 8, 16]),
    space=st.sampled_from(["grey", "RGB", "palette"]),
    width=st.integers(1, 9),
    reverse=st.booleans(),
)
def test_samples_are_decoded_as_a_viewer_draws_them(bits, space, width, reverse):
    bits = min(bits, 8) if space == "palette" else bits
    channels, top = 3 if space == "RGB" else 1, 2**bits - 1 if space == "palette" else 1
    random = np.random.default_rng(width).bytes
    spaces = {"grey": Name.DeviceGray, "RGB": Name.DeviceRGB}
    pdf = make_pdf(
        [b"%d 0 0 3 0 497 cm /Scan Do" % width],
        zlib.compress(random(3 * -(-width * channels * bits // 8))),
        Width=width,
        Height=3,
        BitsPerComponent=bits,
        ColorSpace=spaces.get(space, [Name.Indexed, Name.DeviceRGB, top, random(3 * top + 3)]),
        Decode=([top, 0] if reverse and bits < 16 else [0, top]) * channels,
        **FLATE,
    )
    pdf.save(file := io.BytesIO())
    picture = image_content(pdf.pages[0].Resources.XObject.Scan).in_8_bits()
    drawn = rendered(file.getvalue())[0][:3, :width]
    assert np.abs(np.atleast_3d(picture.pixels) - drawn.astype(int)).max() <= 1


def test_a_scans_soft_mask_is_kept_and_not_painted_in(run):
    pdf = make_pdf()
    alpha = np.full((500, 375), 255, np.uint8)
    alpha[:20] = 0
    pdf.pages[0].Resources.XObject.Scan.SMask = pdf.make_stream(
        alpha.tobytes(),
        Subtype=Name.Image,
        Width=375,
        Height=500,
        BitsPerComponent=8,
        ColorSpace=Name.DeviceGray,
    )
    pdf.save("a.pdf")
    run("a.pdf")
    (result,) = rendered("a.unshaded.pdf")
    assert result[:18].min() == 255
    assert unevenness(result) < 0.03


def test_an_encrypted_pdf_needs_its_password_and_keeps_both(run):
    make_pdf().save("a.pdf", encryption=pikepdf.Encryption(user="user", owner="owner"))
    assert "--password" in run("a.pdf", code=1).stderr
    assert "wrong" in run("a.pdf", "--password", "guess", code=1).stderr
    run("a.pdf", "--password", "user")
    with pytest.raises(pikepdf.PasswordError):
        pikepdf.open("a.unshaded.pdf")
    assert unevenness(rendered("a.unshaded.pdf", "owner")[0]) < 0.03


def test_a_signed_pdf_is_refused_but_an_empty_signature_field_is_not(run):
    pdf = make_pdf()
    field = pdf.make_indirect(Dictionary(FT=Name.Sig, T="Signature"))
    pdf.Root.AcroForm = Dictionary(Fields=[field])
    pdf.save("blank.pdf")
    field.V = Dictionary(Type=Name.Sig, ByteRange=[0, 1, 2, 3], Contents=b"\0")
    pdf.save("signed.pdf")
    run("blank.pdf")
    assert "signature" in run("signed.pdf", code=1).stderr
    assert not Path("signed.unshaded.pdf").exists()


def test_an_image_over_the_limit_is_refused_inside_a_pdf(run):
    make_pdf(Width=40000, Height=40000).save("a.pdf")
    assert "page 1: 40000 x 40000 pixels is over the limit" in run("a.pdf", code=1).stderr


def test_photos_are_bound_in_order_on_pages_of_sensible_size(run, put):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    fax = Image.fromarray(page((301, 200))).convert("1")
    sources = [
        put("z.jpg", encoded(shadowed((3000, 4000)), "JPEG", dpi=(72, 72), icc_profile=profile)),
        put("y.png", encoded(shadowed((600, 900)), "PNG", dpi=(300, 300))),
        put("x.png", encoded(Image.new("RGBA", (400, 300)), "PNG")),
        put("w.tif", encoded(fax, "TIFF", dpi=(144, 144), save_all=True, append_images=[fax])),
    ]
    run(*sources, "-o", "book.pdf")
    with pikepdf.open("book.pdf") as book:
        assert book.check_pdf_syntax() == []
        sizes = [tuple(round(side) for side in list(leaf.mediabox)[2:]) for leaf in book.pages]
        assert book.pages[0].Resources.XObject.Photo.ColorSpace[1].read_bytes() == profile
        assert np.array_equal(
            pikepdf.PdfImage(book.pages[4].Resources.XObject.Photo).as_pil_image(), fax
        )
    assert sizes == [(595, 794), (144, 216), (794, 595), (150, 100), (150, 100)]
    photo, scan, transparent, *_ = rendered("book.pdf")
    assert max(unevenness(photo), unevenness(scan)) < 0.04
    assert transparent.min() == 255
    assert run(*sources, "-o", "-", "--format", "pdf").stdout == Path("book.pdf").read_bytes()


def test_unchanged_jpegs_are_bound_upright_and_without_their_exif(run, put):
    exif = Image.Exif()
    exif[0x010E] = "secret place"
    for orientation in range(1, 9):
        exif[0x0112] = orientation
        put(f"in/{orientation}.jpg", encoded(shadowed(), "JPEG", exif=exif))
    run("in", "-o", "book.pdf", "--strength", 0)
    for orientation, leaf in enumerate(rendered("book.pdf"), 1):
        upright = ImageOps.exif_transpose(Image.open(f"in/{orientation}.jpg"))
        assert np.abs(np.asarray(upright.resize(leaf.shape[1::-1]), float) - leaf).mean() < 6
    assert b"secret place" not in Path("book.pdf").read_bytes()


def test_a_book_with_a_bad_page_is_not_written(run, put):
    assert (
        "b.jpg: the file is empty"
        in run(put("a.jpg"), put("b.jpg", b""), "-o", "book.pdf", code=1).stderr
    )
    assert not Path("book.pdf").exists()
