"""What recognition gives."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

Point = tuple[int, int]


@dataclass(frozen=True)
class Line:
    """A run of text.

    Attributes:
        text: Its characters.
        confidence: The engine's own, from 0 to 1.
        box: Four (x, y) corners in the page's pixels, clockwise from the text's top left.
    """

    text: str
    confidence: float
    box: tuple[Point, ...]

    @classmethod
    def found(cls, text: str, confidence: float, corners: np.ndarray) -> "Line":
        """Make a line from an engine's numbers. Control characters never reach a terminal."""
        visible = "".join(filter(str.isprintable, " ".join(text.split())))
        box = tuple((x, y) for x, y in np.rint(corners).astype(int).tolist())
        return cls(visible, round(float(confidence), 3), box)


Rows = list[list[Line]]  # in reading order; the lines of a row stand side by side


@dataclass(frozen=True)
class Page:
    """One upright image, with its size in pixels and its text and lines in reading order."""

    width: int
    height: int
    text: str
    lines: tuple[Line, ...]

    @classmethod
    def of(cls, shape: tuple[int, ...], rows: Rows) -> "Page":
        text = "\n".join(" ".join(line.text for line in row) for row in rows)
        return cls(shape[1], shape[0], text, tuple(line for row in rows for line in row))


@dataclass(frozen=True)
class Reading:
    """The text of an image or document."""

    pages: tuple[Page, ...]

    @property
    def text(self) -> str:
        """Every page's text. A line with a form feed parts the pages."""
        return "\n\f\n".join(page.text for page in self.pages)

    @property
    def lines(self) -> tuple[Line, ...]:
        """Every page's lines."""
        return tuple(line for page in self.pages for line in page.lines)

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        """Return `text` and `pages`, ready for `json.dumps`."""
        return {"text": self.text, "pages": [asdict(page) for page in self.pages]}
