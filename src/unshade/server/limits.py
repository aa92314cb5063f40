"""How much one request, and all of them together, may ask for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """Past `megabytes`, `megapixels` or `pages`, a request gets 413.

    Attributes:
        megabytes: Of one request.
        megapixels: Of one image, or of all the frames of an animation.
        pages: Of one request.
    """

    megabytes: int = 200
    megapixels: int = 110
    pages: int = 500
