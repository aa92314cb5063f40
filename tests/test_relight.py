import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unshade.light.estimate import Estimate
from unshade.light.grain import calm
from unshade.light.ink import Toe
from unshade.light.pipeline import evenly_lit
from unshade.light.relight import relight
from unshade.light.strokes import firm_up

DEPTHS = st.sampled_from([np.uint8, np.uint16])


def ramp(darkest, rows=200):
    return np.tile(np.geomspace(1, darkest, rows, dtype=np.float32)[:, None, None], (1, 5, 3))


@given(st.integers(1, 5000), st.integers(1, 1200), st.floats(0.2, 1))
def test_bands_meet_without_a_seam(height, width, darkest):
    result = relight(np.full((height, width, 3), 40, np.uint8), ramp(darkest))
    assert np.abs(result - 40 / cv2.resize(ramp(darkest), (width, height))).max() < 1.5


@pytest.mark.parametrize("subject", ["page", "scene"])
def test_a_light_that_turns_out_even_gives_back_the_same_array(subject):
    photo = np.full((64, 64, 3), 200, np.uint8)
    found = Estimate(subject, lambda: np.zeros(photo.shape, np.float32))
    assert evenly_lit(photo, photo, found, "natural", 1) is photo


def test_deep_shadow_shows_no_contours():
    result = relight(np.full((4000, 600), 20, np.uint8), ramp(0.08))
    assert np.abs(np.diff(result.astype(int), axis=0)).max() == 1


@given(st.floats(0.05, 1.3), DEPTHS, st.integers(0, 60))
def test_pixels_in_full_light_are_unchanged_whatever_is_a_few_cells_away(beside, dtype, toe):
    pixels = np.random.default_rng(0).integers(np.iinfo(dtype).max, size=(90, 400, 3), dtype=dtype)
    light = np.ones((9, 40, 3), np.float32)
    light[:, 30:] = beside
    assert np.array_equal(relight(pixels, light, toe=Toe(toe, 200))[:, :260], pixels[:, :260])


@given(st.integers(1, 700), st.integers(1, 700), st.sampled_from([(), (3,)]), DEPTHS)
def test_calming_keeps_to_deep_shadow_at_any_size(height, width, channels, dtype):
    white = np.iinfo(dtype).max
    noisy = np.random.default_rng(0).normal(0.6, 0.03, (height, width, *channels)) * white
    relit = noisy.astype(dtype)
    calm(relit, ramp(0.05), 1)
    assert np.array_equal(relit[: height // 3], noisy.astype(dtype)[: height // 3])
    assert min(height, width) < 40 or relit[-height // 8 :].std() < 0.02 * white


@given(st.integers(1, 60), st.integers(1, 60), st.sampled_from([(), (3,)]), DEPTHS)
def test_firming_up_puts_no_halo_on_a_pale_ground_at_any_size(height, width, channels, dtype):
    ground = round(0.93 * np.iinfo(dtype).max)
    pixels = np.full((height, width, *channels), ground, dtype)
    pixels[10:13] = ground // 2
    firm_up(pixels, 1)
    assert pixels.max() == pixels[0].min() == ground
    assert height < 20 or pixels[11].max() < ground // 4
