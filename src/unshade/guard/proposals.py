"""Read the detector's maps: its proposals, and the objectness and look of any other box."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unshade.guard.boxes import around, best_apart, centres, clipped, moved, sizes

STRIDE = 8
CANDIDATES, OVERLAP = 1200, 0.6
SMALLEST = 2  # px


@dataclass(frozen=True)
class Maps:
    """What the backbone and the proposal network make of one image.

    Attributes:
        features: C x H/8 x W/8.
        strokes: 1 x H x W: the logit that a pixel is a lit mark, or false shadow round one or on
            its board.
        objectness: A x H/8 x W/8 logits, one for each anchor.
        deltas: 4A x H/8 x W/8.
        anchors: Ax4, round the origin.
    """

    features: np.ndarray
    strokes: np.ndarray
    objectness: np.ndarray
    deltas: np.ndarray
    anchors: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.strokes.shape[1:]

    def proposals(self, count: int) -> np.ndarray:
        """Return the `count` likeliest boxes that are not near copies of likelier ones."""
        logits = self.objectness.ravel()
        best = np.argpartition(logits, -CANDIDATES)[-CANDIDATES:]
        anchor, row, column = np.unravel_index(best, self.objectness.shape)
        deltas = self.deltas.reshape(-1, 4, *self.deltas.shape[1:])[anchor, :, row, column]
        shifts = np.stack([column, row, column, row], axis=1).astype(np.float32) * STRIDE
        boxes = clipped(moved(self.anchors[anchor] + shifts, deltas), self.shape)
        usable = sizes(boxes).min(axis=1) >= SMALLEST
        boxes, logits = boxes[usable], logits[best][usable]
        return boxes[best_apart(boxes, logits - logits.min(initial=0) + 1, OVERLAP)[:count]]

    def objectness_of(self, boxes: np.ndarray) -> np.ndarray:
        """Score boxes as the proposal network scored the anchor that fits each best."""
        last = np.array(self.objectness.shape[:0:-1]) - 1
        column, row = np.rint(centres(boxes) / STRIDE).astype(int).clip(0, last).T
        size, anchor_size = sizes(boxes)[:, None], sizes(self.anchors)
        common = np.minimum(size, anchor_size).prod(2)
        anchor = (common / (size.prod(2) + anchor_size.prod(1) - common)).argmax(1)
        return self.objectness[anchor, row, column]

    @cached_property
    def _sums(self) -> np.ndarray:
        centred = self.features - self.features.mean(axis=(1, 2), keepdims=True)
        return np.pad(centred.transpose(1, 2, 0), ((1, 0), (1, 0), (0, 0))).cumsum(0).cumsum(1)

    def appearance(self, boxes: np.ndarray) -> np.ndarray:
        """Return each box's mean feature, less the image's, at unit length."""
        cells = around(centres(boxes), np.maximum(sizes(boxes), STRIDE + 1)) / STRIDE
        left, top, right, bottom = clipped(np.rint(cells).astype(int), self.features.shape[1:]).T
        sums = self._sums
        total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return total / (np.linalg.norm(total, axis=1, keepdims=True) + 1e-9)
