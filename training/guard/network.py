"""torchvision's Faster R-CNN with TFA's cosine classifier, and a head that marks strokes."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F  # noqa: N812
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.faster_rcnn import TwoMLPHead
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import MultiScaleRoIAlign, roi_align

from training.export import export
from training.layers import LARGE, Backbone, Residual, Up, doubled, normed, standardised
from training.loop import DEVICE, Batch, low_precision
from unshade.guard.boxes import iou, shared_area, sizes
from unshade.guard.detector import OBJECT_IOU
from unshade.guard.layers import COSINE_SCALE
from unshade.guard.proposals import STRIDE

WIDTH, POOLED, EMBEDDING = 96, 7, 256
SIZES, SHAPES = (20, 40, 75, 135, 240), (0.1, 0.22, 0.5, 1, 2, 5)  # lines of text are long
MOST_BOXES = 40
# torchvision loops over images, so a GPU gets this many stacked into one. Matching anchors to boxes
# then takes as many times as long, which a CPU cannot spare.
STRIP = 8 if DEVICE.type == "cuda" else 1


class Body(nn.Module):
    """Fuses the backbone's scales into one map at stride 8, and marks strokes at full size."""

    out_channels = WIDTH

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.backbone = Backbone(LARGE, pretrained, planes=4)
        _, fine, *coarse = self.backbone.widths
        self.laterals = nn.ModuleList(normed(width, WIDTH, 1) for width in coarse)
        self.fuses = nn.ModuleList(normed(WIDTH, WIDTH, 3) for _ in coarse)
        self.fine = normed(fine, 24, 1)
        self.finest = nn.Sequential(nn.Conv2d(4, 16, 2, stride=2), nn.ReLU(), Residual(16))
        self.ups = nn.ModuleList([Up(WIDTH, 24, 2), Up(24, 16, 2)])
        self.strokes = nn.Conv2d(16, 4, 1)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        planes = standardised(planes)
        _, fine, *coarse = self.backbone(planes)
        x = None
        for features, lateral, fuse in zip(
            coarse[::-1], self.laterals[::-1], self.fuses[::-1], strict=True
        ):
            x = fuse(lateral(features) if x is None else lateral(features) + doubled(x))
        detail = self.ups[1](self.ups[0](x, self.fine(fine)), self.finest(planes))
        return x.float(), F.pixel_shuffle(self.strokes(detail).float(), 2) * 2


class CosinePredictor(nn.Module):
    """The last layers: a cosine classifier, and one box regressor for all classes."""

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.rows = nn.Parameter(torch.randn(classes, EMBEDDING) * 0.05)
        self.regressor = nn.Linear(EMBEDDING, 4)
        nn.init.normal_(self.regressor.weight, std=0.001)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        unit = F.normalize(x)
        deltas = self.regressor(unit * COSINE_SCALE)
        return COSINE_SCALE * unit @ F.normalize(self.rows).T, deltas.repeat(1, len(self.rows))


def detector(classes: int, pretrained: bool = False) -> FasterRCNN:
    """`classes` counts the background, which comes first."""
    return FasterRCNN(
        Body(pretrained),
        rpn_anchor_generator=AnchorGenerator((SIZES,), (SHAPES,)),
        rpn_pre_nms_top_n_train=400 * STRIP,
        rpn_post_nms_top_n_train=200 * STRIP,
        rpn_batch_size_per_image=128 * STRIP,
        box_roi_pool=MultiScaleRoIAlign(["0"], POOLED, 2),
        box_head=TwoMLPHead(WIDTH * POOLED**2, EMBEDDING),
        box_predictor=CosinePredictor(classes),
        box_batch_size_per_image=64 * STRIP,
        box_positive_fraction=0.35,
    )


def padded(boxes: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Give every sample the same number of boxes. The spare ones have label 0."""
    spare = MOST_BOXES - len(labels[:MOST_BOXES])
    return {
        "boxes": np.pad(boxes[:MOST_BOXES].reshape(-1, 4), ((0, spare), (0, 0))).astype(np.float32),
        "labels": np.pad(labels[:MOST_BOXES], (0, spare)).astype(np.int64),
    }


def _without_pieces(proposals: Tensor, lines: Tensor) -> Tensor:
    """Drop the proposals that are mostly lettering but fit no one line: they are no background."""
    boxes, truth = proposals.numpy(force=True), lines.numpy(force=True)
    lettered = shared_area(boxes, truth).sum(axis=1) > 0.4 * sizes(boxes).prod(axis=1)
    return proposals[~lettered | (iou(boxes, truth).max(axis=1, initial=0) >= OBJECT_IOU)]


def losses(model: FasterRCNN, batch: Batch, lettering: int | None = None) -> dict[str, Tensor]:
    """`lettering` is the label, if any, whose pieces are like the whole."""
    # Only the body runs in 16 bits, which would round a box's corners to several pixels.
    with low_precision():
        features, strokes = model.backbone(batch["planes"])
    count, height, width = batch["planes"].shape[:3]
    stacked = np.gcd(count, STRIP)
    strips = {"0": features.unflatten(0, (-1, stacked)).transpose(1, 2).flatten(2, 3)}
    tops = torch.arange(count, device=features.device) % stacked * height
    boxes = batch["boxes"] + F.pad(tops[:, None, None, None], (1, 0)).repeat(1, 1, 2, 1).flatten(2)
    targets = [
        {"boxes": corners[labels > 0], "labels": labels[labels > 0]}
        for corners, labels in zip(
            boxes.view(count // stacked, -1, 4),
            batch["labels"].view(count // stacked, -1),
            strict=True,
        )
    ]
    size = stacked * height, width
    images = ImageList(features.new_empty(len(targets), 0, *size), [size] * len(targets))
    proposals, terms = model.rpn(images, strips, targets)
    if lettering:
        proposals = [
            _without_pieces(proposed, truth["boxes"][truth["labels"] == lettering])
            for proposed, truth in zip(proposals, targets, strict=True)
        ]
    terms |= model.roi_heads(strips, proposals, images.image_sizes, targets)[1]
    if "strokes" in batch:
        weight = batch["stroke_weight"] / 255
        errors = F.binary_cross_entropy_with_logits(
            strokes[:, 0], batch["strokes"] / 255, reduction="none"
        )
        terms["strokes"] = 5 * (errors * weight).sum() / weight.sum().clamp(min=1)
    return terms


class _Maps(nn.Module):
    """Everything before box merging. Parts keep their names, so that their weights load back."""

    def __init__(self, model: FasterRCNN) -> None:
        super().__init__()
        self.backbone, self.rpn = model.backbone, model.rpn

    def forward(self, planes: Tensor) -> tuple[Tensor, ...]:
        features, strokes = self.backbone(planes)
        (objectness,), (deltas,) = self.rpn.head([features])
        anchors = torch.tensor(self.rpn.anchor_generator.cell_anchors[0].tolist())
        return features, strokes, objectness, deltas, anchors[None]


class _Regions(nn.Module):
    """Everything after box merging. The last layers are handed out, to be fitted again."""

    def __init__(self, model: FasterRCNN) -> None:
        super().__init__()
        self.roi_heads = model.roi_heads

    def forward(self, features: Tensor, boxes: Tensor) -> tuple[Tensor, ...]:
        pooled = roi_align(features, F.pad(boxes[0], (1, 0)), POOLED, 1 / STRIDE, 2)
        last = self.roi_heads.box_predictor
        regressor = torch.cat([last.regressor.weight.T * COSINE_SCALE, last.regressor.bias[None]])
        return F.normalize(self.roi_heads.box_head(pooled))[None], last.rows[None], regressor[None]


def export_detector(model: FasterRCNN, stem: Path) -> None:
    """Write STEM_maps.onnx and STEM_regions.onnx, for `unshade.guard.detector`."""
    export(
        _Maps(model),
        {"features": torch.zeros(1, 64, 96, 4, dtype=torch.uint8)},
        ["map", "strokes", "objectness", "deltas", "anchors"],
        stem.with_name(f"{stem.name}_maps.onnx"),
    )
    export(
        _Regions(model),
        {"features": torch.zeros(1, WIDTH, 8, 12), "boxes": torch.ones(1, 3, 4)},
        ["embeddings", "rows", "regressor"],
        stem.with_name(f"{stem.name}_regions.onnx"),
        {"features": {2: "height", 3: "width"}, "boxes": {1: "count"}},
    )
