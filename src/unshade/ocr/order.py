"""Put loose lines in reading order: columns of prose go down, receipts and tables go across."""

from collections.abc import Iterator, Sequence

import numpy as np

from unshade.ocr.reading import Line, Rows

PROSE_LENGTH = 8  # line heights; the cells of a table are shorter
PROSE_FILL = 0.7  # of its column's width; the cells of a table are more ragged
PROSE_LINES = 3


def _levelled(lines: Sequence[Line]) -> np.ndarray:
    """Return each line's left, top, right and bottom, with the page turned level."""
    corners = np.array([line.box for line in lines], float) @ (1, 1j)
    along = (corners[:, 1] - corners[:, 0]).sum()
    corners *= np.exp(-1j * np.angle(along))
    # Measured through the middle, so that a line that slopes more than the rest is no taller.
    middle = corners.imag.mean(axis=1)
    half = np.maximum(abs((corners[:, 2:] - corners[:, :2]).imag.sum(axis=1)) / 4, 0.5)
    left, right = corners.real.min(axis=1), corners.real.max(axis=1)
    # Detectors pad their boxes, by enough to bridge a narrow gutter.
    padding = np.minimum(half / 2, (right - left) / 4)
    return np.stack([left + padding, middle - half, right - padding, middle + half], axis=1)


def _is_prose(boxes: np.ndarray) -> bool:
    left, top, right, bottom = boxes.T
    long = right - left >= PROSE_LENGTH * (bottom - top)
    if long.sum() < max(PROSE_LINES, len(boxes) / 2):
        return False
    return bool(np.median(right - left) >= PROSE_FILL * np.percentile(right - left, 90))


def _columns(boxes: np.ndarray) -> list[np.ndarray]:
    """Find the gutter that parts most prose: masks of what is above, left, right and below."""
    left, top, right, bottom = boxes.T
    middle = (top + bottom) / 2
    best, most = [], 0
    for gutter in np.unique(right):
        before, after = right <= gutter, left > gutter
        crossing = ~(before | after)
        section = np.searchsorted(np.sort(middle[crossing]), middle)
        pairs = np.minimum(
            *(np.bincount(section[side], minlength=len(boxes) + 1) for side in (before, after))
        )
        for number in np.flatnonzero(pairs >= PROSE_LINES):
            inside = (section == number) & ~crossing
            sides = [inside & before, inside & after]
            if inside.sum() > most and all(_is_prose(boxes[side]) for side in sides):
                above = ~inside & (section <= number) & (middle < middle[inside].max())
                best, most = [above, *sides, ~inside & ~above], inside.sum()
    return best


def _side_by_side(one: np.ndarray, other: np.ndarray) -> bool:
    width, height = np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])
    narrower, lower = np.minimum(one[2:] - one[:2], other[2:] - other[:2])
    return bool(height > lower / 2 and width < narrower / 2)


def _rows(boxes: np.ndarray, members: np.ndarray) -> Iterator[list[int]]:
    if not len(members):
        return
    if parts := _columns(boxes[members]):
        for part in parts:
            yield from _rows(boxes, members[part])
        return
    rows: list[list[int]] = []
    for index in sorted(members, key=lambda index: boxes[index, 1] + boxes[index, 3]):
        if rows and all(_side_by_side(boxes[index], boxes[other]) for other in rows[-1]):
            rows[-1].append(index)
        else:
            rows.append([index])
    yield from (sorted(row, key=lambda index: boxes[index, 0]) for row in rows)


def reading_order(lines: Sequence[Line]) -> Rows:
    """Arrange the lines of a page, which may be skewed or turned, for a left-to-right script."""
    if not lines:
        return []
    return [
        [lines[index] for index in row] for row in _rows(_levelled(lines), np.arange(len(lines)))
    ]
