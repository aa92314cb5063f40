"""Image files keep everything but their shadow and their location."""

import io
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps, ImageSequence, JpegImagePlugin
from PIL.ExifTags import GPS, IFD, Base
from scenery import encoded, opened, page, shadowed, unevenness

import unshade

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
TAKEN = "2024:05:06 07:08:09"
MODES = {
    "JPEG": ["L", "RGB", "CMYK"],
    "PNG": ["1", "L", "LA", "P", "RGB", "RGBA"],
    "TIFF": ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"],
    "WEBP": ["RGB", "RGBA"],
    "AVIF": ["L", "RGB", "RGBA"],
    "BMP": ["1", "L", "P", "RGB"],
    "GIF": ["L", "P"],
}
KINDS = st.sampled_from([(format, mode) for format, modes in MODES.items() for mode in modes])
PHOTO = Image.fromarray(shadowed())
# The turn that a camera's stored pixels have for each EXIF orientation.
STORED = dict(zip(range(2, 9), map(Image.Transpose, [0, 3, 1, 5, 2, 6, 4]), strict=True))


def camera_exif(orientation=1):
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    exif[IFD.Exif] = {Base.DateTimeOriginal: TAKEN}
    exif[IFD.GPSInfo] = {GPS.GPSMapDatum: "secret place"}
    return exif.tobytes()


@given(KINDS, st.integers(1, 200), st.integers(1, 200))
def test_any_format_mode_and_size_comes_back_alike_and_repeatably(kind, width, height):
    format, mode = kind
    data = encoded(PHOTO.resize((width, height)).convert(mode), format)
    result = unshade.remove(data)
    image = opened(result)
    assert (image.format, image.size) == (format, (width, height))
    if mode not in ("P", "CMYK") and format != "GIF":
        assert image.mode == opened(data).mode
    assert unshade.remove(data) == result


@given(KINDS, st.floats(0, 0.9))
def test_a_file_cut_short_is_refused(kind, share):
    data = encoded(PHOTO.resize((90, 120)).convert(kind[1]), kind[0])
    with pytest.raises(unshade.UnshadeError, match=r"cut short|empty|not an image"):
        unshade.remove(data[: int(len(data) * share)])


def test_a_jpeg_with_its_middle_missing_is_refused(jpeg):
    with pytest.raises(unshade.UnshadeError, match="cut short"):
        unshade.remove(jpeg[: len(jpeg) // 2] + jpeg[-2:])


def test_harmless_padding_in_a_jpeg_changes_nothing(jpeg):
    padded = jpeg.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1) + b"trailer"
    assert unshade.remove(padded) == unshade.remove(jpeg)


@pytest.mark.parametrize("format", MODES)
def test_the_shadow_goes_in_every_format(format):
    assert unevenness(opened(unshade.remove(encoded(PHOTO, format))).convert("RGB")) < 0.04


@pytest.mark.parametrize(
    "settings", [{"progressive": True}, {"keep_rgb": True}, {"subsampling": 1}]
)
@pytest.mark.parametrize("mode", ["RGB", "CMYK"])
def test_unusual_jpegs_keep_their_colours(mode, settings):
    for photo in shadowed(), page((375, 500)):
        result = opened(
            unshade.remove(encoded(Image.fromarray(photo).convert(mode), "JPEG", **settings))
        )
        assert np.median(result.convert("RGB"), axis=(0, 1)) == pytest.approx(
            [232, 229, 222], abs=5
        )


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(9))
def test_every_orientation_comes_out_upright(format, orientation):
    stored = PHOTO.transpose(STORED[orientation]) if orientation > 1 else PHOTO
    data = encoded(stored, format, exif=camera_exif(orientation))
    result = opened(unshade.remove(data, strength=0.01))
    assert np.abs(np.asarray(ImageOps.exif_transpose(result), float) - PHOTO).mean() < 8


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("photo", [shadowed(), page()], ids=["shadowed", "clean"])
def test_profile_resolution_and_date_stay_and_location_goes(format, photo):
    labels = {
        "exif": camera_exif(),
        "icc_profile": PROFILE,
        "dpi": (300, 150),
        "xmp": b"<a>secret place</a>",
    }
    result = unshade.remove(encoded(photo, format, **labels))
    image = opened(result)
    exif = image.getexif()
    assert image.info["icc_profile"] == PROFILE
    assert (exif if format == "TIFF" else exif.get_ifd(IFD.Exif))[Base.DateTimeOriginal] == TAKEN
    assert IFD.GPSInfo not in exif
    assert b"secret place" not in result
    if format not in ("WEBP", "AVIF"):
        assert image.info["dpi"] == pytest.approx((300, 150), abs=0.02)


def test_an_untouched_jpeg_keeps_a_resolution_that_only_its_exif_states():
    exif = Image.Exif()
    exif.update({Base.XResolution: 300, Base.YResolution: 300, Base.ResolutionUnit: 2})
    data = encoded(Image.fromarray(page()).convert("CMYK"), "JPEG", exif=exif)
    assert opened(unshade.remove(data)).info["dpi"] == (300, 300)


def test_turning_a_photo_turns_its_resolution():
    data = encoded(PHOTO, "JPEG", exif=camera_exif(6), dpi=(300, 150))
    assert opened(unshade.remove(data)).info["dpi"] == (150, 300)


@given(st.integers(20, 100), st.sampled_from([0, 1, 2]))
def test_a_jpeg_is_written_at_its_sources_quality_or_better(quality, subsampling):
    data = encoded(PHOTO, "JPEG", quality=quality, subsampling=subsampling)
    source, result = opened(data), opened(unshade.remove(data))
    assert all((np.array(result.quantization[n]) <= source.quantization[n]).all() for n in (0, 1))
    assert JpegImagePlugin.get_sampling(result) <= subsampling


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "GIF"])
@pytest.mark.parametrize("exif", [b"", camera_exif()], ids=["bare", "located"])
def test_a_page_with_no_shadow_is_not_compressed_again(format, exif):
    data = encoded(page(), format, exif=exif)
    assert np.array_equal(opened(unshade.remove(data)).convert("RGB"), opened(data).convert("RGB"))


@pytest.mark.parametrize("photo", [shadowed(), page()], ids=["shadowed", "clean"])
def test_a_phones_second_frame_is_not_a_page(photo):
    data = encoded(photo, "MPO", save_all=True, append_images=[Image.new("L", (40, 30))])
    result = opened(unshade.remove(data))
    assert (result.format, result.size) == ("JPEG", photo.shape[1::-1])


@pytest.mark.parametrize("format", ["PNG", "TIFF", "WEBP"])
def test_transparency_is_kept_and_is_not_taken_for_shadow(format):
    rgba = np.dstack([shadowed(), np.full((500, 375), 255, np.uint8)])
    rgba[:60, :120] = 0
    result = np.asarray(opened(unshade.remove(encoded(rgba, format))))
    assert np.array_equal(result[..., 3], rgba[..., 3])
    assert unevenness(result) < 0.03


def test_transparency_goes_on_white_in_a_jpeg(run, put):
    put("a.png", encoded(Image.new("RGBA", (60, 40)), "PNG"))
    run("a.png", "--format", "jpg")
    assert np.asarray(Image.open("a.unshaded.jpg")).min() > 250


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_sixteen_bits_stay_sixteen_bits(suffix, channels):
    deep = np.dstack([shadowed(), np.full((500, 375), 255)]).astype(np.uint16) * 256 + 77
    deep = deep[..., :channels].squeeze()
    data = cv2.imencode(suffix, deep)[1].tobytes()
    same, cleaned = (
        cv2.imdecode(
            np.frombuffer(unshade.remove(data, strength=s), np.uint8), cv2.IMREAD_UNCHANGED
        )
        for s in (0, 1)
    )
    assert np.array_equal(same, deep)
    assert cleaned.dtype == np.uint16
    assert unevenness(cleaned) < 0.03


@pytest.mark.parametrize("orientation", [1, 3, 6])
@pytest.mark.parametrize("photometric", ["rgb", "minisblack", "miniswhite"])
def test_a_deep_tiff_comes_out_upright_and_the_right_way_round(photometric, orientation):
    upright = PHOTO if photometric == "rgb" else PHOTO.convert("L")
    stored = upright.transpose(STORED[orientation]) if orientation > 1 else upright
    deep = np.asarray(stored).astype(np.uint16) * 257
    buffer = io.BytesIO()
    tags = [(274, "H", 1, orientation, False)]
    samples = ~deep if photometric == "miniswhite" else deep
    tifffile.imwrite(buffer, samples, photometric=photometric, extratags=tags)
    result = tifffile.imread(io.BytesIO(unshade.remove(buffer.getvalue(), strength=0)))
    assert np.array_equal(result // 257, upright)


def test_every_page_of_a_tiff_keeps_its_own_size_mode_and_resolution():
    fax = Image.fromarray(page((300, 200))).convert("1")
    buffer = io.BytesIO()
    with tifffile.TiffWriter(buffer) as tiff:
        tiff.write(shadowed(), resolution=(300, 300), iccprofile=PROFILE)
        tiff.write(np.asarray(fax), photometric="minisblack", resolution=(204, 98))
        tiff.write(shadowed((300, 400)).astype(np.uint16) * 257, resolution=(150, 150))
    result = unshade.remove(buffer.getvalue())
    with tifffile.TiffFile(io.BytesIO(result)) as tiff:
        facts = [(p.shape, p.bitspersample, p.resolution, p.iccprofile) for p in tiff.pages]
    assert facts == [
        ((500, 375, 3), 8, (300, 300), PROFILE),
        ((200, 300), 1, (204, 98), None),
        ((400, 300, 3), 16, (150, 150), None),
    ]
    first, second, third = (frame.copy() for frame in ImageSequence.Iterator(opened(result)))
    assert np.array_equal(second, fax)
    assert max(unevenness(first), unevenness(third)) < 0.03


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_keeps_every_frame(format):
    data = encoded(
        PHOTO, format, save_all=True, append_images=[PHOTO.rotate(180)], duration=[200, 500]
    )
    result = opened(unshade.remove(data))
    result.seek(1)
    result.load()
    assert (result.n_frames, result.info["duration"]) == (2, 500)


def test_pages_are_never_dropped_to_fit_a_format(run, put, tmp_path):
    put("a.tif", encoded(PHOTO, "TIFF", save_all=True, append_images=[PHOTO]))
    assert "several pages" in run("a.tif", "-o", "a.png", code=1).stderr
    assert not (tmp_path / "a.png").exists()


def test_heic_becomes_a_jpeg_or_with_several_images_a_tiff(run, put):
    pillow_heif.register_heif_opener()
    put("in/one.HEIC", encoded(PHOTO.transpose(STORED[6]), "HEIF", exif=camera_exif(6)))
    put("in/two.heic", encoded(PHOTO, "HEIF", save_all=True, append_images=[PHOTO]))
    run("in", "-o", "out")
    one = Image.open("out/one.jpg")
    assert (one.size, one.getexif().get_ifd(IFD.Exif)[Base.DateTimeOriginal]) == (PHOTO.size, TAKEN)
    assert unevenness(one) < 0.04
    assert Image.open("out/two.tiff").n_frames == 2


def test_an_image_over_the_limit_is_refused_from_its_header():
    data = encoded(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", 40000, 40000) + data[24:29]
    with pytest.raises(unshade.UnshadeError, match=r"40000 x 40000 .* 250 MP"):
        unshade.remove(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
