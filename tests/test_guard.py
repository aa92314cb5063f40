"""The shipped guard, on masks alone and on photos."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outdoors import SIZE, ground, lettering
from PIL import Image
from scenery import encoded, page, shadow_cover

import unshade
from unshade.estimating import guarded
from unshade.guard.erasing import covered
from unshade.guard.shipped import shipped_layers
from unshade.light.estimate import Estimate

SHADOW = shadow_cover(SIZE[::-1]) > 0.5
TEXTS = {
    "apart": lettering("Harbour Road", (20, 30), 50),
    "small": lettering("Tickets are sold at the window", (20, 60), 22),
    "running into the shadow": lettering("NO PARKING", (20, 260), 80),
    "downwards": lettering("\n".join("HOTEL"), (30, 30), 50),
}


@pytest.mark.parametrize("merge", [True, False])
@pytest.mark.parametrize("name", TEXTS)
def test_lettering_leaves_a_mask_and_the_shadow_stays(name, merge):
    cleaned = unshade.clean_mask(SHADOW | TEXTS[name], merge=merge)
    assert cleaned[TEXTS[name] & ~SHADOW].mean() < 0.1
    assert cleaned[SHADOW].mean() > 0.99


def test_dappled_shadow_is_not_lettering():
    noise = cv2.GaussianBlur(np.random.default_rng(0).standard_normal(SHADOW.shape), (0, 0), 5)
    dapple = noise > noise.std()
    assert unshade.clean_mask(dapple)[dapple].mean() > 0.97


def test_a_mask_means_the_same_however_it_is_stored():
    mask = SHADOW | TEXTS["apart"]
    expected, levels = unshade.clean_mask(mask), mask * np.uint8(255)
    forms = [
        *(mask.astype(kind) for kind in (np.uint8, np.int64, np.float32)),
        *(levels.astype(kind) for kind in (np.uint8, np.uint16, np.float64)),
        levels * np.uint16(257),
        mask * 0.8 + 0.1,
        np.dstack([levels] * 3),
        Image.fromarray(mask),
        encoded(levels, "PNG"),
    ]
    assert all(np.array_equal(unshade.clean_mask(form), expected) for form in forms)
    assert np.array_equal(unshade.clean_mask(levels, guard=False), mask)


@settings(max_examples=15)
@given(st.integers(1, 900), st.integers(1, 900), st.floats(0, 1))
def test_any_mask_keeps_its_shape_and_gains_no_shadow(height, width, share):
    mask = np.random.default_rng(0).random((height, width)) < share
    cleaned = unshade.clean_mask(mask)
    assert (cleaned.shape, cleaned.dtype) == (mask.shape, bool)
    assert not (cleaned & ~mask).any()
    assert not np.may_share_memory(cleaned, mask)


def test_lettering_leaves_the_light_and_a_shadow_across_it_stays():
    size = (384, 288)
    ink, shadow = lettering("NO PARKING", (15, 160), 52, size), shadow_cover(size[::-1]) > 0.5
    photo = ground("gravel", size, contrast=0.2)
    photo[ink], photo[shadow] = 40, 0
    photo[shadow] = np.where(ink[..., None], 40, ground("gravel", size, 0.2))[shadow] * 0.45
    wrong = np.float32(ink | shadow)
    fooled = Estimate("scene", lambda: cv2.merge([wrong * -0.8] * 3), wrong * 8 - 4)
    found = guarded(fooled, photo, shipped_layers())
    assert (found.shadow > 0)[ink & ~shadow].mean() < 0.1
    assert found.log_light[ink & ~shadow].mean() > -0.08
    assert found.log_light[165:215][shadow[165:215]].mean() < -0.76


def test_a_dark_board_that_was_taken_for_shadow_is_spared_with_its_lettering():
    size, board = (384, 288), np.s_[70:200, 50:330]
    photo, wrong = ground("brick", size), np.zeros(size[::-1], np.float32)
    photo[board], wrong[board] = (30, 45, 70), 1
    photo[lettering("HARBOUR", (85, 105), 46, size)] = 235
    fooled = Estimate("scene", lambda: cv2.merge([wrong * -0.8] * 3), wrong * 8 - 4)
    found = guarded(fooled, photo, shipped_layers())
    assert (found.shadow > 0)[board].mean() < 0.1
    assert found.log_light[board].mean() > -0.08


def test_lettering_leaves_no_frame_in_a_faint_shadow():
    size = (384, 288)
    photo, ink = ground("gravel", size, contrast=0.2), lettering("HARBOUR", (60, 110), 50, size)
    photo[ink] = 40
    light = np.zeros(photo.shape, np.float32)
    light[:, :250] = -0.08
    found = guarded(
        Estimate("scene", lambda: light, light[..., 1] * -100 - 4), photo, shipped_layers()
    )
    beside = cv2.dilate(ink.view(np.uint8), np.ones((9, 9), np.uint8)) == 0
    assert len(found.text_boxes)
    assert np.abs(found.log_light - light)[beside].max() < 0.02


@pytest.mark.parametrize("tint", [(0.6, 0.6, 0.6), (0.62, 0.55, 0.65)])
def test_a_wide_shadow_across_lines_of_text_is_no_board(tint):
    photo = page((384, 288), lines=0)
    photo[
        lettering("Tickets are sold at the window by the harbour\n" * 12, (12, 10), 17, (384, 288))
    ] = 30
    cover = cv2.GaussianBlur(np.tile(np.float32(np.arange(384) > 170), (288, 1)), (0, 0), 3)
    light = (1 - cover[..., None] * (1 - np.array(tint))).astype(np.float32)
    true = Estimate("scene", lambda: np.log(light), cover * 8 - 4)
    found = guarded(true, (photo * light).astype(np.uint8), shipped_layers())
    assert (found.shadow > 0)[cover > 0.6].mean() > 0.99


@pytest.mark.parametrize("degrees", [0, 25, -40])
def test_lettering_is_found_at_a_slant(degrees):
    turn = cv2.getRotationMatrix2D((320, 240), degrees, 1)
    ink = cv2.warpAffine(lettering("Fire Exit", (190, 200), 64).view(np.uint8), turn, SIZE) > 0
    photo = ground("gravel", contrast=0.1)
    photo[ink] = (170, 30, 30)
    boxes = unshade.detect(photo, subject="scene").text_boxes
    assert covered(boxes, ink.shape)[ink].mean() > 0.9


def test_a_row_of_windows_is_not_lettering():
    photo = ground("brick", contrast=0.1)
    for left in range(60, 560, 56):
        photo[200:250, left : left + 32] = (35, 45, 60)
    assert not len(unshade.detect(photo, subject="scene").text_boxes)


def test_text_boxes_are_in_the_photos_own_pixels():
    photo, ink = (
        ground("gravel", (1500, 900), 0.2),
        lettering("HARBOUR", (500, 300), 150, (1500, 900)),
    )
    photo[ink] = 30
    boxes = unshade.detect(photo, subject="scene").text_boxes
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    assert boxes.dtype.kind == "i"
    assert np.abs(boxes[0] - [x, y, x + width, y + height]).max() < 50
    assert unshade.detect(photo, subject="scene", guard=False).text_boxes.shape == (0, 4)
