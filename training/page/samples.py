"""Generated photos of pages, with what the network should make of them."""

from functools import lru_cache, partial

import cv2
import numpy as np

from training.generate.blocks import Stock
from training.generate.camera import capture
from training.generate.chance import Rng, pick
from training.generate.pages import make_page
from training.loop import Sample
from unshade.light.features import fine_detail, page_view
from unshade.light.shrink import halved

PAGES_A_BATCH = 12  # drawing a page costs more than photographing it, so each is reused
UNEVEN_DEPTH = 3  # grey levels; a page that loses less than this to shade counts as evenly lit
SHAPES = [(288, 384), (384, 288), (384, 288), (256, 448)]


def _page(stock: Stock, seed: int, number: int) -> tuple[np.ndarray, bool]:
    return make_page(np.random.default_rng([seed, 0, number]), stock)


class Photos:
    def __init__(self, stock: Stock, seed: int) -> None:
        self.stock, self.page = stock, lru_cache(PAGES_A_BATCH)(partial(_page, stock, seed))

    def draw(self, rng: Rng, number: int) -> Sample:
        page, on_screen = self.page(number * PAGES_A_BATCH + int(rng.integers(PAGES_A_BATCH)))
        shape = pick(np.random.default_rng(number), SHAPES)
        shot = capture(rng, self.stock, page, shape, on_screen)
        light, on_page = halved(shot.light), halved(shot.on_page) / np.float32(255)
        brightness = cv2.cvtColor(halved(shot.content), cv2.COLOR_RGB2GRAY) / np.float32(255)
        lost = -255 * light[..., 1] * brightness * on_page
        view = page_view(shot.photo)
        return {
            "features": view.features,
            "light": light.transpose(2, 0, 1),
            "shadow": halved(shot.shadow)[None],
            # How much an error here would show.
            "weight": ((0.25 + 0.75 * on_page) * (0.3 + 0.7 * brightness))[None],
            # The detail that half size loses, of the closed photo and of the light.
            "detail": view.detail[None],
            "light_detail": fine_detail(cv2.cvtColor(shot.light, cv2.COLOR_RGB2GRAY))[None],
            "uneven": np.float32((lost > UNEVEN_DEPTH).mean() > 0.003),
        }
