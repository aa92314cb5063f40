"""Arithmetic on boxes: Nx4 arrays of left, top, right, bottom."""

import cv2
import numpy as np

LARGEST_GROWTH = np.log(1000 / 16)  # as in torchvision


def sizes(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., 2:] - boxes[..., :2]


def centres(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] + boxes[..., :2]) / 2


def around(centre: np.ndarray, size: np.ndarray) -> np.ndarray:
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def clipped(boxes: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return boxes.clip(0, np.array([shape[1], shape[0]] * 2, boxes.dtype))


def shared_area(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the area that every box of `first` shares with every box of `second`."""
    a, b = first.T[:, :, None], second.T[:, None]
    width = np.minimum(a[2], b[2]) - np.maximum(a[0], b[0])
    height = np.minimum(a[3], b[3]) - np.maximum(a[1], b[1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the intersection over union of every box of `first` with every box of `second`."""
    common = shared_area(first, second)
    return common / (sizes(first).prod(1)[:, None] + sizes(second).prod(1) - common + 1e-9)


def moved(boxes: np.ndarray, deltas: np.ndarray) -> np.ndarray:
    """Apply Faster R-CNN's deltas: shifts in sizes, then log growths."""
    size = sizes(boxes)
    growth = np.exp(np.minimum(deltas[:, 2:], LARGEST_GROWTH, dtype=np.float32))
    return around(centres(boxes) + deltas[:, :2] * size, size * growth)


def deltas_to(boxes: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Return the deltas with which `moved` turns `boxes` into `wanted`."""
    size = sizes(boxes)
    return np.hstack([(centres(wanted) - centres(boxes)) / size, np.log(sizes(wanted) / size)])


def best_apart(boxes: np.ndarray, scores: np.ndarray, overlap: float) -> np.ndarray:
    """Return the indices that non-maximum suppression keeps, best first."""
    rectangles = np.hstack([boxes[:, :2], sizes(boxes)]).tolist()
    return np.asarray(cv2.dnn.NMSBoxes(rectangles, scores.tolist(), 0, overlap), int)
