"""Clean a picture and hand it to an engine."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from unshade.errors import UnshadeError
from unshade.images.picture import Picture
from unshade.ocr import rapid, tesseract
from unshade.ocr.margins import flattened, prepared
from unshade.ocr.reading import Page
from unshade.options import Look, Options

Engine = Literal["rapidocr", "tesseract"]
ENGINES = {"rapidocr": rapid, "tesseract": tesseract}
OCR_LOOK: Look = "scan"


@dataclass(frozen=True)
class Reader:
    """How to clean and recognise. Making one checks that the engine and language are installed."""

    options: Options = field(default_factory=lambda: Options(look=OCR_LOOK))
    engine: Engine = "rapidocr"
    lang: str | None = None

    def __post_init__(self) -> None:
        if self.engine not in (choices := get_args(Engine)):
            raise UnshadeError(f"engine must be {' or '.join(choices)}, not {self.engine!r}")
        ENGINES[self.engine].check(self.lang)

    def page(self, picture: Picture) -> Page:
        photo = flattened(picture)
        cleaned = photo if picture.bilevel else prepared(photo, self.options)
        rows = ENGINES[self.engine].recognise(photo, cleaned, self.lang)
        return Page.of(photo.shape, rows)
