"""Clean photos that lie on pure white, as on a PDF page with margins or a straightened one.

Taken with its margins, such a photo looks like a picture printed on a page, and keeps its shadow.
"""

import cv2
import numpy as np

from unshade.cleaning import clean_picture
from unshade.images.picture import Picture
from unshade.light.shrink import eight_bit_rgb
from unshade.options import Options

SAMPLES = 1000  # along the longer side
WHITE = 254
WIDEST_STROKE = 9  # samples
SMALLEST_PHOTO = 0.05  # of the page
COARSE = 192  # pixels a side, on which corners are filled
SOLID = 0.95  # of its convex hull


def _photo_outlines(pixels: np.ndarray) -> list[np.ndarray]:
    """Return the outline of each photo; none if the page is all photo, or shaded in other ways."""
    step = -(-max(pixels.shape[:2]) // SAMPLES)
    sampled = eight_bit_rgb(np.ascontiguousarray(pixels[::step, ::step]))
    tinted = cv2.bitwise_not(cv2.inRange(sampled, (WHITE,) * 3, (255,) * 3))
    solid = cv2.morphologyEx(tinted, cv2.MORPH_OPEN, np.ones((WIDEST_STROKE,) * 2, np.uint8))
    if solid[[0, -1]].all() and solid[:, [0, -1]].all():
        return []
    shapes, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    large = [shape for shape in shapes if cv2.contourArea(shape) > SMALLEST_PHOTO * solid.size]
    hulls = [cv2.convexHull(shape) for shape in large]
    if sum(map(cv2.contourArea, large)) < SOLID * sum(map(cv2.contourArea, hulls)):
        return []
    return [hull * step for hull in hulls]


def _filled_out(part: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Carry a photo's paper and shade out over the white corners of its bounding box."""
    size = np.array(part.shape[1::-1])
    coarse = cv2.resize(part, (COARSE, COARSE), interpolation=cv2.INTER_NEAREST_EXACT)
    inside = np.zeros((COARSE, COARSE), np.uint8)
    cv2.fillConvexPoly(inside, (outline * COARSE // size).astype(np.int32), 255)
    outside = cv2.bitwise_not(cv2.erode(inside, np.ones((5, 5), np.uint8), borderValue=(0,)))
    paper = cv2.inpaint(cv2.medianBlur(coarse, 3), outside, 2, cv2.INPAINT_NS)
    where = cv2.resize(outside, size.tolist(), interpolation=cv2.INTER_NEAREST_EXACT)
    # The darker of the two, so that any print out there stays.
    return cv2.copyTo(cv2.min(part, cv2.resize(paper, size.tolist())), where, part.copy())


def flattened(picture: Picture) -> np.ndarray:
    """Return the pixels as engines take them: opaque and in 8 bits."""
    return picture.on_white().in_8_bits().pixels


def prepared(page: np.ndarray, options: Options) -> np.ndarray:
    """Return flattened pixels cleaned for an engine."""
    if not options.strength:
        return page
    if not (outlines := _photo_outlines(page)):
        return clean_picture(Picture(page), options).pixels
    page = page.copy()
    for outline in outlines:
        left, top, width, height = cv2.boundingRect(outline)
        part = page[top : top + height, left : left + width]
        filled = Picture(_filled_out(part, outline - (left, top)))
        if (cleaned := clean_picture(filled, options)) is not filled:
            part[:] = cleaned.pixels
    return page
