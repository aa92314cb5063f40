"""Box merging: join the pieces in which long objects and lines of text are proposed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from unshade.guard.boxes import centres, iou, sizes

Appearance = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Rule:
    """When two boxes merge. The defaults are the paper's rule.

    Attributes:
        alpha: The IoU that overlapping boxes must pass.
        beta: The widest gap, as a share of the narrower box. Overlapping boxes must also have
            their centres this close.
        gamma: The largest step across the line, as a share of the thinner box.
        signed_gap: Let any overlap pass, so that `alpha` is unused.
        vertical: Merge down columns too.
        continuity: The least cosine between the two boxes' features.
        keep_parts: Have the detector look at the pieces too, so that a wrong merge loses nothing.
    """

    alpha: float = 0.5
    beta: float = 0.15
    gamma: float = 0.4
    signed_gap: bool = False
    vertical: bool = False
    continuity: float = -1
    keep_parts: bool = False


def _in_line(boxes: np.ndarray, rule: Rule, along: int) -> np.ndarray:
    """Return the NxN table of the pairs that may merge along an axis."""
    centre, size = centres(boxes).T, sizes(boxes).T
    distance = np.abs(centre[:, :, None] - centre[:, None])
    least = np.minimum(size[:, :, None], size[:, None])
    gap = distance[along] - (size[along, :, None] + size[along]) / 2
    near = gap <= rule.beta * least[along]
    if not rule.signed_gap:
        alike = (iou(boxes, boxes) > rule.alpha) & (distance[along] <= rule.beta * least[along])
        near &= (gap >= 0) | alike
    return near & (distance[1 - along] <= rule.gamma * least[1 - along])


def _joined(first: np.ndarray, second: np.ndarray, across: np.ndarray) -> np.ndarray:
    """Span both boxes along the line, and take their mean across it."""
    span = np.hstack([np.minimum(first, second)[:, :2], np.maximum(first, second)[:, 2:]])
    return np.where(np.stack([across, ~across] * 2, axis=1), span, (first + second) / 2)


def merge_boxes(boxes: np.ndarray, rule: Rule, appearance: Appearance) -> np.ndarray:
    """Merge in rounds until no pair is left. In a round, mutually nearest partners merge."""
    while len(boxes) > 1:
        across = _in_line(boxes, rule, 0)
        allowed = across | _in_line(boxes, rule, 1) if rule.vertical else across.copy()
        if rule.continuity > -1:
            looks = appearance(boxes)
            allowed &= looks @ looks.T >= rule.continuity
        np.fill_diagonal(allowed, False)
        x, y = centres(boxes).T
        partner = np.where(allowed, np.hypot(x[:, None] - x, y[:, None] - y), np.inf).argmin(1)
        index = np.arange(len(boxes))
        merging = allowed.any(1) & allowed[index, partner] & (partner[partner] == index)
        if not merging.any():
            break
        first = index[merging & (index < partner)]
        second = partner[first]
        boxes = np.vstack(
            [boxes[~merging], _joined(boxes[first], boxes[second], across[first, second])]
        )
    return boxes
