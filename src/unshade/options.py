"""The options of shadow removal, declared once for the library and every adapter."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal, get_args

from unshade.errors import UnshadeError, blaming
from unshade.guard.taught import LARGEST_FILE, TaughtGuard

Subject = Literal["auto", "page", "scene"]
Look = Literal["natural", "scan"]
Guard = bool | str | PathLike[str] | TaughtGuard


def _opened(path: Path) -> TaughtGuard:
    with blaming(str(path)):
        try:
            with path.open("rb") as file:
                return TaughtGuard.from_bytes(file.read(LARGEST_FILE))
        except OSError as error:
            raise UnshadeError(f"cannot read the guard: {error.strerror}") from error


@dataclass(frozen=True)
class Options:
    """Checked options; `unshade.remove` says what each means."""

    subject: Subject = "auto"
    look: Look = "natural"
    strength: float = 1.0
    guard: Guard = True  # a path is replaced by the guard in its file

    def __post_init__(self) -> None:
        for name, choices in ("subject", get_args(Subject)), ("look", get_args(Look)):
            if (value := getattr(self, name)) not in choices:
                raise UnshadeError(f"{name} must be {' or '.join(choices)}, not {value!r}")
        if not 0 <= self.strength <= 1:
            raise UnshadeError(f"strength must be from 0 to 1, not {self.strength!r}")
        if not isinstance(self.guard, bool | TaughtGuard):
            object.__setattr__(self, "guard", _opened(Path(self.guard)))
