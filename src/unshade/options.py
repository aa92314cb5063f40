"""The options of shadow removal, declared once for the library and every adapter."""

from dataclasses import dataclass
from typing import Literal, get_args

from unshade.errors import UnshadeError

Subject = Literal["auto", "page"]
Look = Literal["natural", "scan"]


@dataclass(frozen=True)
class Options:
    """Checked options; `unshade.remove` says what each means."""

    subject: Subject = "auto"
    look: Look = "natural"
    strength: float = 1.0

    def __post_init__(self) -> None:
        for name, choices in ("subject", get_args(Subject)), ("look", get_args(Look)):
            if (value := getattr(self, name)) not in choices:
                raise UnshadeError(f"{name} must be {' or '.join(choices)}, not {value!r}")
        if not 0 <= self.strength <= 1:
            raise UnshadeError(f"strength must be from 0 to 1, not {self.strength!r}")
