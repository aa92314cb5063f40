"""Tell a scanned page from a born-digital one by what its content draws."""

from dataclasses import dataclass, field, replace

import pikepdf
from pikepdf import Matrix, Name, Object, Rectangle

OPERATORS = "q Q cm Do BT Tm Tf Tr Tj TJ ' \""
INVISIBLE = (3, 7)  # text rendering modes; OCR layers use 3
DEEPEST_FORM = 12
# Shares of the page's area.
ALONE_ON_PAGE = 0.2  # a photo placed with wide margins, when the page has no type at all
FILLS_PAGE = 0.8
STAMP = 0.01  # the most type that a page number, a Bates stamp or a scanner app's mark takes


@dataclass(frozen=True)
class State:
    matrix: Matrix
    font_size: float = 0
    text_mode: int = 0


@dataclass
class Drawn:
    """A page's images, with the share of it that each covers, and the share that type covers."""

    box: Rectangle
    images: list[tuple[Object, float]] = field(default_factory=list)
    type_share: float = 0
    hidden_share: float = 0  # of type that cannot be seen, as in an OCR layer

    def share(self, area: float) -> float:
        return abs(area) / max(abs(self.box.width * self.box.height), 1)

    def add_image(self, image: Object, matrix: Matrix) -> None:
        placed = matrix.transform(Rectangle(0, 0, 1, 1))
        share = self.share(placed.width * placed.height)
        if share >= FILLS_PAGE and not is_masked(image):
            # Some OCR programs hide their text under the scan.
            self.type_share, self.hidden_share = 0, self.hidden_share + self.type_share
        self.images.append((image, share))


def is_masked(image: Object) -> bool:
    return any(key in image for key in ("/Mask", "/SMask")) or bool(image.get("/ImageMask"))


def _characters(operand: Object) -> int:
    parts = operand if isinstance(operand, pikepdf.Array) else [operand]
    return sum(len(bytes(part)) for part in parts if isinstance(part, pikepdf.String))


def _trace(
    content: Object, resources: Object, state: State, drawn: Drawn, forms: tuple[object, ...] = ()
) -> None:
    saved, text_matrix = [], Matrix()
    for instruction in pikepdf.parse_content_stream(content, OPERATORS):
        operands = list(instruction.operands)
        match str(instruction.operator), len(operands):
            case "q", _:
                saved.append(state)
            case "Q", _ if saved:
                state = saved.pop()
            case "cm", 6:
                state = replace(state, matrix=Matrix(*map(float, operands)) @ state.matrix)
            case "BT", _:
                text_matrix = Matrix()
            case "Tm", 6:
                text_matrix = Matrix(*map(float, operands))
            case "Tf", 2:
                state = replace(state, font_size=float(operands[1]))
            case "Tr", 1:
                state = replace(state, text_mode=int(operands[0]))
            case ("Tj" | "TJ" | "'" | '"', 1 | 3):
                m = text_matrix @ state.matrix
                glyph = state.font_size**2 / 2 * (m.a * m.d - m.b * m.c)
                share = drawn.share(glyph * _characters(operands[-1]))
                if state.text_mode in INVISIBLE:
                    drawn.hidden_share += share
                else:
                    drawn.type_share += share
            case "Do", 1:
                child = resources.get("/XObject", pikepdf.Dictionary()).get(str(operands[0]))
                if not isinstance(child, pikepdf.Stream):
                    continue
                if child.get("/Subtype") == Name.Image:
                    drawn.add_image(child, state.matrix)
                elif child.objgen not in forms and len(forms) < DEEPEST_FORM:
                    matrix = (
                        Matrix(*map(float, child.get("/Matrix", Matrix().shorthand))) @ state.matrix
                    )
                    inner = child.get("/Resources", resources)
                    _trace(
                        child, inner, replace(state, matrix=matrix), drawn, (*forms, child.objgen)
                    )


def _drawn_on(page: pikepdf.Page) -> Drawn:
    drawn = Drawn(Rectangle(page.cropbox))
    _trace(page.obj, page.resources, State(Matrix()), drawn)
    return drawn


def pages_without_text(pdf: pikepdf.Pdf) -> list[int]:
    """Return the pages, from 1, that have no OCR layer, and no type or only a stamp on a scan."""
    return [
        number
        for number, drawn in enumerate(map(_drawn_on, pdf.pages), 1)
        if not drawn.hidden_share and (not drawn.type_share or _scans_on(drawn))
    ]


def _scans_on(drawn: Drawn) -> list[Object]:
    if drawn.type_share > STAMP:
        return []
    least = FILLS_PAGE if drawn.type_share else ALONE_ON_PAGE
    large = [image for image, share in drawn.images if share >= least]
    # In a layered scan the opaque background has the paper, and masked layers have the ink.
    return [image for image in large if not is_masked(image)] or large[:1]


def find_scans(pdf: pikepdf.Pdf) -> dict[tuple[int, int], int]:
    """Return the object number of each scanned image, with the first page that shows it.

    An image that any page uses as a picture or a background is left out.
    """
    scans: dict[tuple[int, int], int] = {}
    pictures = set()
    for number, page in enumerate(pdf.pages, 1):
        drawn = _drawn_on(page)
        scanned = [image.objgen for image in _scans_on(drawn)]
        pictures |= {image.objgen for image, _ in drawn.images}.difference(scanned)
        for image in scanned:
            scans.setdefault(image, number)
    return {image: number for image, number in scans.items() if image not in pictures}
