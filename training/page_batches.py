"""Training batches. Each depends only on the seed and its number, so a run can resume anywhere."""

from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from training.generate.blocks import Stock
from training.generate.camera import Sample, capture
from training.generate.chance import Shape
from training.generate.pages import make_page
from unshade.light.features import closing_detail, fine_detail, page_features

PAGES_IN_USE = 256  # drawing a page costs more than photographing it, so each is reused
UNEVEN_DEPTH = 3  # grey levels; a page that loses less than this to shade counts as evenly lit


class Batch(NamedTuple):
    features: Tensor  # (B, H, W, 8)
    light: Tensor  # (B, 3, H/2, W/2)
    shadow: Tensor  # (B, 1, H/2, W/2)
    weight: Tensor  # (B, 1, H/2, W/2): how much an error here would show
    detail: Tensor  # (B, 1, H, W): the closed photo's detail that half size loses
    light_detail: Tensor  # (B, 1, H, W): the light's detail that half size loses
    uneven: Tensor  # (B,)


def _half(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _targets(sample: Sample) -> tuple[np.ndarray, ...]:
    light, on_page = _half(sample.light), _half(sample.on_page) / np.float32(255)
    brightness = cv2.cvtColor(_half(sample.content), cv2.COLOR_RGB2GRAY) / np.float32(255)
    lost = -255 * light[..., 1] * brightness * on_page
    return (
        page_features(sample.photo),
        light.transpose(2, 0, 1),
        _half(sample.shadow)[None],
        ((0.25 + 0.75 * on_page) * (0.3 + 0.7 * brightness))[None],
        closing_detail(sample.photo)[None],
        fine_detail(cv2.cvtColor(sample.light, cv2.COLOR_RGB2GRAY))[None],
        np.array((lost > UNEVEN_DEPTH).mean() > 0.003, np.float32),
    )


class Batches:
    def __init__(self, stock: Stock, seed: int) -> None:
        self.stock, self.seed = stock, seed
        self.page = lru_cache(2 * PAGES_IN_USE)(self._draw_page)

    def _draw_page(self, number: int) -> tuple[np.ndarray, bool]:
        return make_page(np.random.default_rng([self.seed, 0, number]), self.stock)

    def make(self, number: int, size: int, shape: Shape) -> Batch:
        rng = np.random.default_rng([self.seed, 1, number])
        pages = [self.page(number + int(i)) for i in rng.integers(PAGES_IN_USE, size=size)]
        samples = [
            _targets(capture(rng, self.stock, page, shape, screen)) for page, screen in pages
        ]
        return Batch(*(torch.from_numpy(np.stack(column)) for column in zip(*samples, strict=True)))
