import multiprocessing
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image
from scenery import encoded, opened, page, shadow_cover, shadowed, unevenness

import unshade


@given(
    width=st.integers(1, 300),
    height=st.integers(1, 300),
    channels=st.sampled_from([(), (1,), (2,), (3,), (4,)]),
    dtype=st.sampled_from([np.uint8, np.uint16]),
    look=st.sampled_from(["natural", "scan"]),
)
@example(1, 1, (3,), np.uint8, "scan")
@example(13, 7, (3,), np.uint8, "natural")
@example(601, 799, (), np.uint8, "natural")
@example(300, 9000, (3,), np.uint8, "natural")
@example(40000, 2, (3,), np.uint8, "scan")
def test_any_array_comes_back_with_its_shape_and_type(width, height, channels, dtype, look):
    grey = cv2.resize(shadowed()[..., 0], (width, height)).astype(dtype) * (
        np.iinfo(dtype).max // 255
    )
    image = np.dstack([grey] * channels[0]) if channels else grey
    image.flags.writeable = False
    result = unshade.remove(image, look=look)
    assert (result.shape, result.dtype) == (image.shape, image.dtype)
    assert not np.may_share_memory(result, image)
    assert unshade.detect(image).mask.shape == (height, width)


def test_each_kind_of_image_gives_the_same_pixels_in_its_own_kind():
    photo = shadowed()
    expected = unshade.remove(photo)
    assert unevenness(expected) < 0.03
    assert np.array_equal(unshade.remove(Image.fromarray(photo)), expected)
    assert np.array_equal(opened(unshade.remove(encoded(photo, "PNG"))), expected)
    assert np.array_equal(unshade.remove(np.asfortranarray(photo)), expected)


def test_a_pil_image_keeps_its_size_and_its_orientation_tag():
    exif = Image.Exif()
    exif[0x0112] = 6
    source = opened(encoded(shadowed(), "JPEG", exif=exif, dpi=(300, 300)))
    result = unshade.remove(source)
    assert (result.size, result.getexif()[0x0112], result.info["dpi"]) == (
        source.size,
        6,
        (300, 300),
    )


@pytest.mark.parametrize("look", ["natural", "scan"])
def test_strength_runs_from_the_input_to_the_full_effect(look):
    photo = shadowed()
    none, half, full = (unshade.remove(photo, look=look, strength=s) for s in (0, 0.5, 1))
    assert np.array_equal(none, photo)
    assert unevenness(none) - 0.1 > unevenness(half) > unevenness(full) + 0.1


def test_detection_finds_the_shadow_and_the_light_that_remove_divides_by():
    photo = shadowed()
    found = unshade.detect(photo)
    assert (found.subject, found.mask.dtype) == ("page", bool)
    assert np.mean(found.mask == (shadow_cover(photo.shape) > 0.5)) > 0.97
    assert np.abs((photo / found.light).clip(0, 255) - unshade.remove(photo)).mean() < 0.6


def test_a_clean_page_has_no_shadow():
    found = unshade.detect(page())
    assert not found.mask.any()
    assert (found.light == 1).all()


@pytest.mark.parametrize(
    ("image", "options", "cause"),
    [
        (np.zeros((4, 4), np.float32), {}, "uint8"),
        (np.zeros((3, 40, 40), np.uint8), {}, "HxWx3"),
        (np.zeros((0, 4), np.uint8), {}, "no pixels"),
        (np.broadcast_to(np.uint8(0), (20000, 20000)), {}, "250 MP"),
        (b"", {}, "empty"),
        (page(), {"look": "bright"}, "natural or scan"),
        (page(), {"subject": "street"}, "subject"),
        (page(), {"strength": float("nan")}, "0 to 1"),
    ],
)
def test_bad_arguments_name_their_cause(image, options, cause):
    with pytest.raises(unshade.UnshadeError, match=cause):
        unshade.remove(image, **options)


def test_a_path_is_refused_with_the_way_to_read_it():
    with pytest.raises(TypeError, match="read_bytes"):
        unshade.remove("photo.jpg")


def test_threads_get_the_same_result():
    photo = shadowed()
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(unshade.remove, [photo] * 8)
    assert all(np.array_equal(first, other) for other in others)


def test_a_thread_may_go_on_working_after_the_main_one_has_ended():
    script = """
import threading, numpy, unshade
def work():
    threading.main_thread().join()
    print(unshade.remove(numpy.zeros((1500, 1500), numpy.uint8)).shape)
threading.Thread(target=work).start()
"""
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"(1500, 1500)"


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_worker_processes_get_the_same_result_after_the_parent_has_run(method):
    photo = shadowed()
    expected = unshade.remove(photo)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert np.array_equal(pool.apply_async(unshade.remove, [photo]).get(60), expected)


@pytest.mark.parametrize("subject", ["page", "scene"])
def test_a_detection_can_be_sent_to_another_process(subject):
    found = unshade.detect(shadowed(), subject=subject)
    assert np.array_equal(pickle.loads(pickle.dumps(found)).light, found.light)


def test_import_loads_no_model_and_switches_telemetry_off_before_one_is():
    check = (
        "import os, sys, unshade; "
        "print(os.environ['ORT_DISABLE_TELEMETRY'], {'onnxruntime', 'torch'} & set(sys.modules))"
    )
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    assert subprocess.check_output([sys.executable, "-c", check], env=environment).split() == [
        b"1",
        b"set()",
    ]
