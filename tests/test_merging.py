import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unshade.guard.boxes import deltas_to, moved
from unshade.guard.merging import Rule, merge_boxes


def appearance(boxes):
    """Boxes look the more alike, the nearer their right edges are."""
    angle = np.asarray(boxes)[:, 2] / 60
    return np.stack([np.cos(angle), np.sin(angle)], axis=1)


def centre(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def in_a_row(a, b, rule):
    (wa, ha), (wb, hb) = ((box[2] - box[0], box[3] - box[1]) for box in (a, b))
    dx, dy = (abs(p - q) for p, q in zip(centre(a), centre(b), strict=True))
    gap = dx - (wa + wb) / 2
    if gap >= 0 or rule.signed_gap:
        near = gap <= rule.beta * min(wa, wb)
    else:
        common = (min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
        near = common / (wa * ha + wb * hb - common) > rule.alpha and dx <= rule.beta * min(wa, wb)
    return near and dy <= rule.gamma * min(ha, hb)


def turned(box):
    return box[1], box[0], box[3], box[2]


def joined(a, b, rule):
    if appearance([a])[0] @ appearance([b])[0] < rule.continuity:
        return None
    if in_a_row(a, b, rule):
        return min(a[0], b[0]), (a[1] + b[1]) / 2, max(a[2], b[2]), (a[3] + b[3]) / 2
    if rule.vertical and in_a_row(turned(a), turned(b), rule):
        return (a[0] + b[0]) / 2, min(a[1], b[1]), (a[2] + b[2]) / 2, max(a[3], b[3])
    return None


def plain_merge(boxes, rule):
    while True:
        nearest = {}
        for a in boxes:
            partners = [b for b in boxes if b is not a and joined(a, b, rule)]
            nearest[a] = min(
                partners, key=lambda b, a=a: math.dist(centre(a), centre(b)), default=None
            )
        pairs = [(a, b) for a, b in nearest.items() if b and nearest[b] is a and a < b]
        if not pairs:
            return boxes
        used = [box for pair in pairs for box in pair]
        boxes = [box for box in boxes if box not in used] + [joined(*pair, rule) for pair in pairs]


rules = st.builds(
    Rule,
    st.floats(0.2, 0.7),
    st.floats(0, 0.6),
    st.floats(0, 1),
    st.booleans(),
    st.booleans(),
    st.sampled_from([-1, 0.8]),
)


def random_boxes(seed, count):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 120, (count, 2))
    return np.hstack([corners, corners + rng.uniform(8, 50, (count, 2))])


@given(st.integers(0, 1000), st.integers(0, 30), rules)
def test_merging_matches_the_plain_pairwise_version(seed, count, rule):
    boxes = random_boxes(seed, count)
    expected = plain_merge(list(map(tuple, boxes.tolist())), rule)
    assert sorted(map(tuple, merge_boxes(boxes, rule, appearance).tolist())) == sorted(expected)


@pytest.mark.parametrize(
    ("second", "rule", "merged"),
    [
        ((41, 2, 80, 22), Rule(), (0, 1, 80, 21)),
        ((39, 2, 80, 22), Rule(), None),
        ((39, 2, 80, 22), Rule(signed_gap=True), (0, 1, 80, 21)),
        ((50, 0, 90, 20), Rule(), None),
        ((41, 12, 80, 32), Rule(), None),
        ((2, 21, 42, 41), Rule(), None),
        ((2, 21, 42, 41), Rule(vertical=True), (1, 0, 41, 41)),
        ((41, 2, 80, 22), Rule(continuity=0.9), None),
    ],
)
def test_each_constraint_on_two_boxes(second, rule, merged):
    boxes = np.array([(0, 0, 40, 20), second], float)
    assert merge_boxes(boxes, rule, appearance).tolist() == (
        [list(merged)] if merged else boxes.tolist()
    )


@given(st.integers(0, 1000))
def test_deltas_move_a_box_onto_its_target(seed):
    boxes, wanted = random_boxes(seed, 10).reshape(2, 5, 4)
    np.testing.assert_allclose(moved(boxes, deltas_to(boxes, wanted)), wanted, atol=1e-3)
