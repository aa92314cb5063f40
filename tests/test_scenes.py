"""What the shipped weights must do to scenes, and must not."""

import cv2
import numpy as np
import pytest
from outdoors import COLOURS, ground, in_sun, lettering
from scenery import encoded, lab, opened, page, photograph, psnr, shadow_cover, shadowed
from skimage import data

import unshade
from benchmarks.metrics import MaskScore


@pytest.mark.parametrize("name", COLOURS)
def test_a_shadow_on_the_ground_is_found_and_lifted(name):
    photo = in_sun(ground(name))
    found = unshade.detect(photo)
    assert found.subject == "scene"
    assert MaskScore.of([(found.mask, shadow_cover(photo.shape) > 0.5)]).ber < 3
    assert psnr(unshade.remove(photo), ground(name)) > psnr(photo, ground(name)) + 10


@pytest.mark.parametrize("name", COLOURS)
def test_ground_with_no_shadow_is_left_alone(name):
    assert psnr(unshade.remove(ground(name)), ground(name)) > 45


def test_lit_ground_away_from_a_shadow_keeps_its_very_pixels():
    photo = in_sun(ground("gravel"))
    assert np.array_equal(unshade.remove(photo)[:120, :160], photo[:120, :160])


def test_dark_paving_is_not_bleached():
    photo = ground("brick")
    photo[280:] = ground("gravel")[280:] * 0.3
    assert unshade.remove(photo)[280:].mean() < 1.03 * photo[280:].mean()


def test_the_grey_half_of_a_plaque_is_not_bleached():
    wall = np.full((480, 640, 3), (130, 128, 120), np.uint8)
    wall[140:340, 140:500], wall[250:340, 140:500] = (140, 140, 135), 100
    wall[lettering("14258", (250, 270), 45) | lettering("Store", (260, 170), 45)] = 30
    turn = cv2.getRotationMatrix2D((320, 240), 60, 1)
    view = cv2.warpAffine(wall, turn, (640, 480), borderMode=cv2.BORDER_REPLICATE)
    photo = photograph(cv2.GaussianBlur(view, (0, 0), 1.5), depth=0)
    assert psnr(unshade.remove(photo, subject="scene"), photo) > 45


def test_a_shaded_green_surface_does_not_turn_pink():
    photo = ground("brick")
    photo[:260] = in_sun(ground("grass"))[-260:] * [0.5, 0.8, 0.6]
    light = np.log(unshade.detect(photo, subject="scene").light)
    red, green, blue = cv2.split(cv2.blur(light, (25, 25)))  # finer tints only cancel noise
    assert green.min() < -0.3
    assert (np.abs(green - (red + blue) / 2) <= 0.08 * np.abs(green) + 0.02).all()


def test_a_deep_shadow_in_a_compressed_photo_comes_back_without_coloured_blotches():
    clean = ground("gravel", contrast=0.2)
    photo = np.asarray(opened(encoded(photograph(clean, depth=0.75), "JPEG", quality=60)))
    inside = shadow_cover(photo.shape, 0.03) > 0.99
    result = cv2.blur(unshade.remove(photo, subject="scene"), (7, 7))
    assert result[inside].mean() > 0.8 * clean.mean()
    assert lab(result)[inside][:, 1:].std(axis=0).max() < 0.7


def test_dark_lettering_stays_dark_while_a_shadow_across_it_goes():
    clean, ink = ground("gravel", contrast=0.2), lettering("NO PARKING", (40, 250), 90)
    clean[ink] = (35, 35, 40)
    result, cover = unshade.remove(in_sun(clean), subject="scene"), shadow_cover(clean.shape)
    assert result[ink & (cover < 0.01)].mean() < 1.03 * clean[ink].mean()
    between = ~ink & (cover > 0.99)
    between[:270] = between[340:] = False
    assert result[between].mean() == pytest.approx(clean[between].mean(), rel=0.1)


@pytest.mark.parametrize("name", ["astronaut", "chelsea", "coffee", "rocket", "camera"])
def test_a_photo_of_the_world_is_a_scene(name):
    assert unshade.detect(getattr(data, name)()).subject == "scene"


def test_print_is_a_page_even_on_a_table():
    table = ground("brick", (900, 1000))
    table[100:920, 230:680] = page((450, 820))
    for photo in data.page(), shadowed(), photograph(table):
        assert unshade.detect(photo).subject == "page"


def test_a_named_subject_is_obeyed():
    assert unshade.detect(shadowed(), subject="scene").subject == "scene"
    assert unshade.detect(ground("grass"), subject="page").subject == "page"


def test_the_page_subject_loads_only_the_page_weights(monkeypatch):
    loaded, session = set(), unshade.light.runtime._session
    monkeypatch.setattr(
        "unshade.light.runtime._session",
        lambda name, *rest: loaded.add(name) or session(name, *rest),
    )
    unshade.remove(in_sun(ground("grass")), subject="page")
    assert loaded == {"page"}


def test_the_scan_look_does_not_whiten_a_scene():
    photo = in_sun(ground("gravel"))
    assert np.array_equal(unshade.remove(photo, look="scan"), unshade.remove(photo))


def test_the_overlay_tints_the_shadow_and_nothing_else(run, put):
    photo = shadowed()
    run("mask", put("a.png", encoded(photo, "PNG")), "--overlay", "-o", "shown.png")
    shown, mask = (
        np.asarray(opened(put("a.png").with_name("shown.png").read_bytes())),
        unshade.detect(photo).mask,
    )
    assert np.array_equal(shown[~mask], photo[~mask])
    assert (shown[mask][:, 0] > shown[mask][:, 1] + 80).all()


def test_the_four_measures_on_a_known_mask():
    truth, found = np.zeros((2, 10, 10), bool)
    truth[:2], found[1:6] = True, True
    assert MaskScore.of([(found, truth)]) == MaskScore(ser=50, ner=50, ber=50, acc=50)
    found[2:] = False
    assert MaskScore.of([(found, truth)]) == MaskScore(ser=50, ner=0, ber=25, acc=90)
