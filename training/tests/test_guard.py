import numpy as np
import pytest
import torch
from torchvision.models.detection.image_list import ImageList

from training.export import load_weights
from training.generate.boards import board
from training.guard.network import detector, losses
from training.guard.train import CLASSES, draw
from training.loop import Batches
from unshade.guard.boxes import iou
from unshade.guard.detector import Detector
from unshade.guard.proposals import OVERLAP
from unshade.guard.shipped import LETTERING
from unshade.light.runtime import WEIGHTS


@pytest.fixture(scope="module")
def model():
    model = detector(CLASSES)
    model.rpn.nms_thresh = OVERLAP
    for part in "maps", "regions":
        load_weights(model, WEIGHTS / f"guard_{part}.onnx")
    return model.eval()


@pytest.fixture(scope="module")
def batch(library):
    return Batches(lambda rng, number: draw(library, rng, number), 0, 8)[0]


def test_a_board_gives_the_cover_of_its_lines_and_they_lie_on_it(stock):
    for seed in range(20):
        paint, outline, lines = board(np.random.default_rng(seed), stock, (160, 192))
        assert paint.shape == (160, 192, 3)
        assert outline.any()
        assert all(outline[line > 200].all() for line in lines)


@torch.no_grad()
def test_the_package_detects_what_torchvision_does(model, batch):
    planes = batch["planes"][(batch["labels"] == 1).sum(1).argmax()]
    features = {"0": model.backbone(planes[None])[0]}
    images = ImageList(planes.permute(2, 0, 1)[None], [planes.shape[:2]])
    (expected,), _ = model.roi_heads(features, model.rpn(images, features)[0], images.image_sizes)
    ours = Detector("guard", None, 300)
    maps = ours.look(planes.numpy())
    regions = ours.detect(maps, ours.base_layers(maps))
    overlaps = iou(expected["boxes"][:1].numpy(), regions.boxes)[0]
    assert overlaps.max() > 0.999
    chance = regions.chances[overlaps.argmax(), expected["labels"][0]]
    assert chance == pytest.approx(expected["scores"][0].item(), abs=1e-3)


@pytest.mark.parametrize("strip", [1, 8])
def test_stacked_images_keep_their_boxes(model, batch, strip, monkeypatch):
    """The trained detector's loss is low only if every box lands on its own image."""
    monkeypatch.setattr("training.guard.network.STRIP", strip)
    model.train().backbone.eval()
    right, wrong = (
        losses(model, batch | {"planes": batch["planes"].roll(shift, 0)}, LETTERING)
        for shift in (0, 1)
    )
    model.eval()
    assert right["loss_objectness"] < wrong["loss_objectness"] / 3
    assert np.isfinite([term.item() for term in right.values()]).all()
