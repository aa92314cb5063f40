"""Train the network that tells pages from scenes: `python -m training.scene.train_subject`."""

from functools import lru_cache

import click
import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812

from training.export import export
from training.generate import fronts, pages
from training.generate.blocks import Stock, somewhere
from training.generate.camera import capture, develop, expose, frame
from training.generate.chance import Rng, Shape, clouds, pick, weighted
from training.generate.scenes import Library, framed, make_scene
from training.generate.shadows import cast_shadow
from training.layers import SMALL, Backbone, standardised
from training.loop import Batch, Run, Sample, fit, low_precision, run_flags
from training.scene.library import library_flags
from unshade.light.subject import glance

# A sign may go either way, so none is shown as a page.
KINDS = pages.KINDS | {
    pages.sign: 0,
    pages.fittings: 0,
    pages.slide: 10,
    pages.receipt: 14,
    pages.nearly_blank: 2,
}


class SubjectNetwork(nn.Module):
    """Maps (B, H, W, 3) uint8 RGB to (B,) logits that the photo is of a scene."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.backbone = Backbone(SMALL, pretrained)
        self.widen = nn.Sequential(nn.Conv2d(self.backbone.widths[-1], 128, 1), nn.ReLU())
        self.decide = nn.Linear(256, 1)

    def forward(self, photo: Tensor) -> Tensor:
        x = self.widen(self.backbone(standardised(photo))[-1]).flatten(2)
        return self.decide(torch.cat([x.mean(2), x.amax(2)], 1))[:, 0].float()


def _curled(rng: Rng, photo: np.ndarray) -> np.ndarray:
    """Bend a photo, as paper bends. Scenes are bent too, so that it gives nothing away."""
    height, width = photo.shape[:2]
    reach = rng.uniform(0, 7)
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    x, y = (axis + clouds(rng, photo.shape, 4) * reach for axis in (x, y))
    return cv2.remap(photo, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


class Photos:
    def __init__(self, library: Library) -> None:
        # Pages lie on, and print, the very photos that scenes are made of.
        real = [
            labelled.photo
            for photos in (library.lit, library.everyday, *library.masked)
            for labelled in photos
        ]
        self.library, self.stock = (
            library,
            Stock(library.stock.faces, library.stock.pictures * 15 + real),
        )
        self.page = lru_cache(128)(self._draw_page)

    def _draw_page(self, number: int) -> tuple[np.ndarray, bool]:
        rng = np.random.default_rng(number)
        kind = weighted(rng, KINDS)
        if kind is pages.slide:  # over one of the real photos, it would be a scene
            return kind(rng, self.library.stock), True
        return kind(rng, self.stock), False

    def _shot(self, rng: Rng, page: np.ndarray, shape: Shape, on_screen: bool) -> np.ndarray:
        # Through a camera, a few words on a picture or a gradient are a sign in a scene.
        if on_screen:
            return develop(rng, frame(rng, self.stock, page, shape, False)[0], noisy=False)
        if rng.random() < 0.35:
            # A receipt on a table may take up only a fifth of the photo.
            table = framed(rng, pick(rng, self.library.lit), shape).photo
            fronts.lay_on(rng, table, np.rot90(page, rng.integers(2)), rng.uniform(0.2, 0.5))
            light = cast_shadow(rng, shape, plain=False)[0] * int(rng.integers(2))
            return develop(rng, expose(rng, table, light), noisy=True)
        return capture(rng, self.stock, page, shape, on_screen).photo

    def _scene(self, rng: Rng, shape: Shape) -> np.ndarray:
        if built := rng.random() < 0.2:
            photo = fronts.front(rng, self.stock, shape)
        else:
            photo = make_scene(rng, self.library, shape, mark_counts=(0, 0, 0, 1, 2, 3)).photo
        if rng.random() < (0.8 if built else 0.2):
            fronts.hang_sign(rng, self.library.stock, photo)
        # Haze, dusk and a burnt-out sky.
        if rng.random() < 0.4:
            photo = cv2.convertScaleAbs(photo, None, rng.uniform(0.4, 1.5), rng.uniform(0, 50))
        return develop(rng, photo.astype(np.float32), noisy=True) if built else photo

    def draw(self, rng: Rng, number: int) -> Sample:
        shape: Shape = pick(rng, [(288, 384), (384, 288), (256, 448)])
        page, on_screen = self.page(number * 8 + int(rng.integers(8)))
        if is_scene := rng.random() < 0.5:
            photo = self._scene(rng, shape)
            # A poster or an inset map does not make a street a page.
            for _ in range(pick(rng, [0, 0, 1, 2])):
                inset = somewhere(rng, photo, *(shape * rng.uniform(0.08, 0.33, 2)))
                inset[:] = cv2.resize(page, inset.shape[1::-1], interpolation=cv2.INTER_AREA)
        else:
            photo = self._shot(rng, page, shape, on_screen)
        if rng.random() < 0.4:
            photo = _curled(rng, photo)
        if rng.random() < 0.5:
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))]
            photo = cv2.imdecode(cv2.imencode(".jpg", photo, quality)[1], cv2.IMREAD_COLOR)
        return {"photo": glance(photo), "scene": np.float32(is_scene)}


def losses(network: SubjectNetwork, batch: Batch) -> dict[str, Tensor]:
    with low_precision():
        logits = network(batch["photo"])
    return {"subject": F.binary_cross_entropy_with_logits(logits, batch["scene"] * 0.98 + 0.01)}


@click.command(context_settings={"show_default": True})
@run_flags("subject", steps=1500, rate=1.5e-3)
@library_flags(signs=0)
def train(library: Library, run: Run) -> None:
    """Train the subject network, and export it beside its checkpoint."""
    network = SubjectNetwork(pretrained=not run.start_from)
    fit(network, Photos(library).draw, losses, run)
    example = torch.from_numpy(glance(np.zeros((64, 64, 3), np.uint8)))[None]
    export(network, {"features": example}, ["scene"], run.checkpoint.with_suffix(".onnx"), {})


if __name__ == "__main__":
    train()
