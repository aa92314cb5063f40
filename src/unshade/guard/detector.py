"""Faster R-CNN with box merging between its proposal network and its RoI pooling."""

from __future__ import annotations  # or naming np.random imports it, at every start

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unshade.guard.boxes import around, best_apart, centres, clipped, deltas_to, iou, moved, sizes
from unshade.guard.layers import BACKGROUND, Examples, LastLayers
from unshade.guard.merging import Rule, merge_boxes
from unshade.guard.proposals import SMALLEST, Maps
from unshade.light.runtime import run_network

DELTA_WEIGHTS = np.array([10, 10, 5, 5], np.float32)  # as in torchvision
OBJECT_IOU, BACKGROUND_IOU = 0.5, 0.3
COPIES = 8  # jittered copies of each true box, to learn from beside the proposals


class Regions(NamedTuple):
    boxes: np.ndarray  # Nx4
    chances: np.ndarray  # N x classes

    def likely(self, scores: np.ndarray, least: float, overlap: float) -> np.ndarray:
        """Return the indices of the boxes that score over `least`, less near copies."""
        (over,) = np.nonzero(scores > least)
        return over[best_apart(self.boxes[over], scores[over], overlap)]


@dataclass(frozen=True)
class Detector:
    """The frozen part of a detector.

    Attributes:
        name: The weights are NAME_maps.onnx and NAME_regions.onnx, bundled or at that path.
        rule: How proposals are merged, if at all.
        proposals: How many of the proposal network's boxes are used.
    """

    name: str
    rule: Rule | None
    proposals: int

    def look(self, planes: np.ndarray) -> Maps:
        return Maps(*run_network(f"{self.name}_maps", features=planes))

    def propose(self, maps: Maps) -> np.ndarray:
        boxes = maps.proposals(self.proposals)
        if self.rule is None:
            return boxes
        merged = merge_boxes(boxes, self.rule, maps.appearance)
        merged = merged[np.argsort(-maps.objectness_of(merged))]
        if self.rule.keep_parts:
            return np.unique(np.vstack([boxes, merged[: self.proposals // 2]]), axis=0)
        return merged

    def _describe(self, features: np.ndarray, boxes: np.ndarray) -> list[np.ndarray]:
        return run_network(
            f"{self.name}_regions", features=features, boxes=boxes.astype(np.float32)
        )

    def base_layers(self, maps: Maps) -> LastLayers:
        """Return the last layers as the first stage left them."""
        return LastLayers(*self._describe(maps.features, np.zeros((1, 4)))[1:])

    def detect(self, maps: Maps, layers: LastLayers) -> Regions:
        boxes = self.propose(maps)
        embeddings = self._describe(maps.features, boxes)[0]
        refined = moved(boxes, layers.deltas(embeddings) / DELTA_WEIGHTS)
        return Regions(clipped(refined, maps.shape), layers.chances(embeddings))

    def examples(
        self, maps: Maps, truth: np.ndarray, labels: np.ndarray, rng: np.random.Generator
    ) -> Examples:
        """Label the proposals on an image whose objects are `truth`. Label -1 is left out."""
        copies = np.repeat(truth, COPIES, axis=0)
        shift, growth = rng.normal(0, 0.08, (2, len(copies), 2))
        copies = around(centres(copies) + shift * sizes(copies), sizes(copies) * np.exp(growth))
        boxes = clipped(np.vstack([self.propose(maps), truth, copies]), maps.shape)
        boxes = boxes[sizes(boxes).min(axis=1) >= SMALLEST]
        # The whole image stands for the background, so that every box has a match.
        truth = np.vstack([[0, 0, *maps.shape[::-1]], truth])
        overlaps = iou(boxes, truth)
        overlaps[:, 0] = BACKGROUND_IOU
        match = overlaps.argmax(1)
        found = np.append(BACKGROUND, labels)[match]
        clear = ((match == 0) | (overlaps.max(1) >= OBJECT_IOU)) & (found >= 0)
        deltas = deltas_to(boxes, truth[match]).astype(np.float32) * DELTA_WEIGHTS
        return Examples(self._describe(maps.features, boxes)[0][clear], found[clear], deltas[clear])
