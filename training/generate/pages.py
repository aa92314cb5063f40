"""Whole pages, evenly lit: the content that a shadow falls on."""

from collections.abc import Callable, Iterator, Mapping

import cv2
import numpy as np

from training.generate import blocks
from training.generate.blocks import Press, Stock, blend, flat, inset, somewhere
from training.generate.boards import board
from training.generate.chance import Rng, hue, log_uniform, panel_colour, pick, ramp, weighted
from training.generate.lettering import text_block
from training.generate.shadows import blurred

LONG_SIDE = 880
Block = Callable[[Press, np.ndarray], None]


def _press(rng: Rng, stock: Stock, style: str, smallest: float, largest: float) -> Press:
    return Press(rng, stock, pick(rng, stock.faces[style]), log_uniform(rng, smallest, largest))


def _paper(rng: Rng, landscape: bool, aspect: float) -> np.ndarray:
    shape = (LONG_SIDE, int(LONG_SIDE * aspect))[:: -1 if landscape else 1]
    kinds = {((0, 0), (1, 1)): 7, ((0, 0.12), (0.88, 1)): 2, ((0.1, 0.45), (0.8, 1)): 1}
    return flat(shape, hue(rng, *weighted(rng, kinds)))


def _cells(rng: Rng, area: np.ndarray, depth: int, gap: int) -> Iterator[np.ndarray]:
    """Cut `area` into rows and columns, as a layout does."""
    axis = int(rng.random() < (0.7 if area.shape[1] > area.shape[0] else 0.25))
    length = area.shape[axis]
    if depth == 0 or length < 60 + 8 * gap:
        yield area
        return
    cut = int(length * (0.5 if axis and rng.random() < 0.6 else rng.uniform(0.15, 0.85)))
    first, _, second = np.split(area, [cut - gap // 2, cut + gap // 2], axis)
    for part in (first, second):
        yield from _cells(rng, part, max(0, depth - pick(rng, [1, 1, 2])), gap)


def _lay_out(press: Press, area: np.ndarray, depth: int, mix: Mapping[Block, float]) -> None:
    for cell in _cells(press.rng, area, depth, int(press.rng.integers(4, 24))):
        if press.rng.random() < 0.93:
            weighted(press.rng, mix)(press, cell)


def _band(press: Press, page: np.ndarray) -> None:
    """Print a header, footer or side bar that runs off the page's edge."""
    rng = press.rng
    share = rng.uniform(0.04, 0.2) if rng.random() < 0.8 else rng.uniform(0.2, 0.5)
    rows, columns = int(page.shape[0] * share), int(page.shape[1] * share)
    blocks.panel(
        press, pick(rng, [page[:rows], page[-rows:], page[:, :columns], page[:, -columns:]])
    )


def _boxes(press: Press, page: np.ndarray, count: int) -> None:
    """Print panels and pictures wherever they fall, over the layout."""
    for _ in range(count):
        box = somewhere(press.rng, page, *page.shape[:2] * press.rng.uniform(0.15, 0.65, 2))
        pick(press.rng, [blocks.panel, blocks.panel, blocks.picture])(press, box)


def _ornaments(press: Press, page: np.ndarray) -> None:
    """Print tabs and clip art at the edges, and pale tints behind the text."""
    rng = press.rng
    for _ in range(rng.integers(1, 5)):
        height, width = (page.shape[:2] * rng.uniform(0.04, 0.35, 2)).astype(int)
        if rng.random() < 0.5:
            box = somewhere(rng, page, height, width * 1.5)
            pale = flat(box.shape, hue(rng, (0.02, 0.3), (0.86, 1)))
            blend(
                box,
                blocks.outline(rng, box.shape) | pick(rng, [0, 255]),
                cv2.multiply(box, pale, scale=1 / 255),
            )
        else:
            edge = pick(rng, [page[:height], page[-height:], page[:, :width], page[:, -width:]])
            pick(rng, [blocks.panel, blocks.picture, blocks.drawing])(
                press, somewhere(rng, edge, height, width)
            )


def _mark_up(press: Press, page: np.ndarray) -> None:
    for mark in (blocks.highlighter, blocks.stamp, blocks.barcode):
        if press.rng.random() < 0.15:
            mark(press, page)
    if press.rng.random() < 0.2:
        blocks.scribble(press, somewhere(press.rng, page, 90, 220))
    if press.rng.random() < 0.12:
        _binding(press.rng, page)


def _binding(rng: Rng, page: np.ndarray) -> None:
    """Add punched holes, a spiral or a photocopier's black edge."""
    colour = hue(rng, (0, 0.2), (0, 0.3)).tolist()
    if rng.random() < 0.3:
        page[:, : rng.integers(3, 30)] = colour
        return
    pitch, reach = pick(rng, [(300, 0), (int(rng.integers(25, 60)), 40)])
    for y in range(pitch // 2, len(page), pitch):
        cv2.circle(page, (30, y), 9, colour, -1)
        cv2.line(page, (30, y), (30 - reach, y + 4), colour, 7)


MIXED: dict[Block, float] = {
    blocks.paragraph: 4, blocks.headline: 1.5, blocks.picture: 3, blocks.panel: 3,
    blocks.table: 1, blocks.chart: 1, blocks.drawing: 1.5,
}  # fmt: skip


def document(rng: Rng, stock: Stock) -> np.ndarray:
    page = _paper(rng, rng.random() < 0.15, rng.uniform(0.65, 0.8))
    press = _press(rng, stock, "print", 7, 22)
    if rng.random() < 0.2:
        # Print on the back shows through.
        behind = text_block(rng, press.face, page.shape, press.size, 1.3, 0.2)
        blend(page, cv2.blur(behind, (3, 3)) // int(rng.integers(10, 30)), np.zeros(3))
    mix = {**MIXED, blocks.paragraph: pick(rng, [8, 20, 100])}
    _lay_out(press, inset(rng, page, 0.14), int(rng.integers(0, 6)), mix)
    if rng.random() < 0.3:
        _band(press, page)
    _boxes(press, page, pick(rng, [0, 0, 0, 0, 1, 1, 2]))
    if rng.random() < 0.35:
        _ornaments(press, page)
    _mark_up(press, page)
    return page


def magazine(rng: Rng, stock: Stock) -> np.ndarray:
    page = _paper(rng, rng.random() < 0.25, rng.uniform(0.65, 0.9))
    press = _press(rng, stock, "print", 8, 24)
    if rng.random() < 0.2:
        page[:] = blocks.fill(rng, page.shape)
    _lay_out(press, inset(rng, page, pick(rng, [0, 0.05, 0.1])), int(rng.integers(2, 6)), MIXED)
    if rng.random() < 0.4:
        _band(press, page)
    return page


def slide(rng: Rng, stock: Stock) -> np.ndarray:
    """A slide, poster or cover: its ground may be dark, graded or a picture."""
    page = _paper(rng, rng.random() < 0.75, pick(rng, [0.5625, 0.75, 0.707]))
    press = _press(rng, stock, "print", 12, 42)
    ground = weighted(rng, {"paper": 2, "flat": 2.5, "gradient": 5, "picture": 1.5})
    if ground == "flat":
        page[:] = flat(page.shape, panel_colour(rng))
    elif ground == "gradient":
        page[:] = blocks.gradient(rng, page.shape)
    elif ground == "picture":
        page[:] = blocks.photograph(rng, stock, page.shape)
    if rng.random() < 0.3:
        blocks.paragraph(press, somewhere(rng, page, *page.shape[:2] * rng.uniform(0.15, 0.9, 2)))
        _boxes(press, page, pick(rng, [0, 0, 1, 2]))
        return page
    if rng.random() < 0.2:
        blocks.drawing(press, page)
    for _ in range(pick(rng, [0, 0, 1, 2])):
        _band(press, page)
    if rng.random() < 0.4:
        _ornaments(press, page)
    title, body = np.split(inset(rng, page, 0.14), [rng.integers(50, 120)])
    blocks.headline(press, title)
    if rng.random() < 0.4:
        body = somewhere(rng, body, *(np.array(body.shape[:2]) * rng.uniform(0.3, 0.9, 2)))
    _lay_out(press, body, int(rng.integers(0, 3)), {**MIXED, blocks.paragraph: 14})
    return page


def receipt(rng: Rng, stock: Stock) -> np.ndarray:
    page = _paper(rng, False, rng.uniform(0.3, 0.6))
    press = _press(rng, stock, "till", 11, 26)
    mix = {blocks.paragraph: 6, blocks.headline: 1, blocks.barcode: 1.5, blocks.table: 0.5}
    for part in np.array_split(inset(rng, page, 0.1), rng.integers(3, 8)):
        weighted(rng, mix)(press, part)
    _mark_up(press, page)
    faded = rng.uniform(0, 0.85) if rng.random() < 0.5 else 0
    return cv2.addWeighted(page, 1 - faded, page, 0, 255 * faded)


def handwriting(rng: Rng, stock: Stock) -> np.ndarray:
    """A notebook in pen or pencil or, unruled, a whiteboard."""
    page = _paper(rng, rng.random() < 0.35, rng.uniform(0.65, 0.85))
    press = _press(rng, stock, "hand", 16, 55)
    pitch = int(press.size * rng.uniform(1, 1.5))
    if rng.random() < 0.6:
        rule = hue(rng, (0, 0.4), (0.5, 0.95))
        page[::pitch] = rule
        page[:, 70 :: pitch if rng.random() < 0.3 else LONG_SIDE] = rule
    for cell in _cells(rng, inset(rng, page, 0.12), int(rng.integers(0, 3)), 10):
        cover = text_block(rng, press.face, cell.shape, press.size, pitch / press.size, 0.8)
        pencil = rng.random() < 0.35
        blend(
            cell,
            cover,
            hue(rng, (0, 0.05), (0.4, 0.9)) if pencil else hue(rng, (0.3, 1), (0.1, 0.7)),
        )
        if rng.random() < 0.3:
            blocks.scribble(press, cell)
    _mark_up(press, page)
    return page


def sign(rng: Rng, stock: Stock) -> np.ndarray:
    page = _paper(rng, rng.random() < 0.7, rng.uniform(0.55, 1))
    press = _press(rng, stock, pick(rng, ["display", "print"]), 30, 110)
    if rng.random() < 0.35:
        page[:] = flat(page.shape, panel_colour(rng))
    mix = {blocks.paragraph: 6, blocks.headline: 2, blocks.panel: 1.5, blocks.drawing: 1}
    _lay_out(press, inset(rng, page, 0.08), int(rng.integers(0, 3)), mix)
    return page


def fittings(rng: Rng, stock: Stock) -> np.ndarray:
    """Labels and plaques on walls, doors and boxes, whose slanting edges are no shadow's."""
    page = _paper(rng, rng.random() < 0.7, 0.75)
    shape = page.shape[:2]
    for _ in range(rng.integers(1, 5)):
        cover = np.full(shape, 255, np.uint8)
        for _ in range(rng.integers(1, 4)):
            cover[ramp(shape, rng.uniform(0, 7)) > rng.uniform(0.25, 0.75)] = 0
        # A grey this plain could not be told from a shadow.
        colour = hue(rng, (0.3, 0.95), (0.1, 0.9))
        paint = blocks.painted(rng, stock, shape, colour, rng.uniform(0, 0.3))
        blend(page, blurred(cover, log_uniform(rng, 0.6, 5)), paint)
    for _ in range(rng.integers(1, 3)):
        paint, outline, _ = board(rng, stock, shape, sheen=0)
        blend(page, outline, paint)
    return page


def nearly_blank(rng: Rng, stock: Stock) -> np.ndarray:
    page = _paper(rng, rng.random() < 0.3, 0.72)
    press = _press(rng, stock, "print", 10, 40)
    for _ in range(rng.integers(4)):
        weighted(rng, MIXED)(press, somewhere(rng, page, *rng.uniform(30, 420, 2)))
    return page


KINDS = {
    document: 42,
    magazine: 14,
    slide: 23,
    receipt: 5,
    handwriting: 10,
    sign: 8,
    fittings: 9,
    nearly_blank: 5,
}


def make_page(rng: Rng, stock: Stock) -> tuple[np.ndarray, bool]:
    """Return an HxWx3 uint8 RGB page, and whether it is the kind that mostly lives on screens."""
    kind = weighted(rng, KINDS)
    return kind(rng, stock), kind is slide
