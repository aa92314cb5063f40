"""These tests need the train extra and the fonts that training/fonts.txt lists."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from training.generate.blocks import Stock
from training.scene.library import load_library

FONTS = Path("/usr/share/fonts")


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    Image.effect_mandelbrot((200, 200), (-2, -1.5, 1, 1.5), 50).save(folder / "a.png")
    return folder


@pytest.fixture(scope="session")
def stock(pictures):
    return Stock.load(FONTS, pictures)


@pytest.fixture(scope="session")
def pair():
    """A shadowed photo, its twin without the shadow at another exposure, and the mask."""
    noise = np.random.default_rng(0).uniform(-25, 25, (30, 40, 3))
    ground = cv2.resize(noise, (320, 240)) + np.array([170, 150, 120])
    mask = cv2.circle(np.zeros((240, 320), np.uint8), (200, 130), 60, 255, -1)
    shadowed = np.where(mask[..., None], ground * 0.5, ground)
    return shadowed.astype(np.uint8), (ground * [1.15, 1.1, 1] + 5).astype(np.uint8), mask


@pytest.fixture(scope="session")
def folders(tmp_path_factory, pair):
    """The pair's three images, each in a folder of its own."""
    made = [tmp_path_factory.mktemp(name) for name in ("shadowed", "free", "mask")]
    for folder, name, image in zip(made, ["a_0", "a", "a_0"], pair, strict=True):
        Image.fromarray(image).save(folder / f"{name}.png")
    return made


@pytest.fixture(scope="session")
def library(folders, pictures):
    shadowed, free, mask = folders
    return load_library([(shadowed, free)], [(shadowed, mask)], [], [], pictures, FONTS, signs=1)
