"""Errors for a missing engine, program or language, each with the command that installs it."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from unshade.errors import UnshadeError


def require(package: str) -> None:
    """Check that a package of the `ocr` extra is there, without the time that importing takes."""
    if not find_spec(package):
        raise UnshadeError(f"this needs the ocr extra: pip install {package}")


def optional_module(package: str) -> Any:
    require(package)
    return import_module(package)


def missing_tesseract() -> UnshadeError:
    return UnshadeError(
        "Tesseract is not on the PATH: sudo apt-get install tesseract-ocr, "
        "brew install tesseract, or winget install UB-Mannheim.TesseractOCR"
    )


def missing_language(name: str, installed: list[str]) -> UnshadeError:
    package = "tesseract-ocr-" + name.lower().replace("_", "-").replace("/", "-")
    return UnshadeError(
        f"Tesseract has no language {name!r}, only {', '.join(installed) or 'none'}: "
        f"sudo apt-get install {package}, or brew install tesseract-lang"
    )
