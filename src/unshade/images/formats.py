"""The file formats, and what each can hold."""

from dataclasses import dataclass
from pathlib import PurePath


@dataclass(frozen=True)
class Format:
    name: str  # Pillow's
    suffixes: tuple[str, ...]
    longest_side: int = 2**31 - 1
    alpha: bool = False
    deep: bool = False  # 16 bits a channel


JPEG = Format("JPEG", (".jpg", ".jpeg", ".jpe", ".jfif", ".mpo"), 65500)
PNG = Format("PNG", (".png",), alpha=True, deep=True)
TIFF = Format("TIFF", (".tiff", ".tif"), alpha=True, deep=True)
WEBP = Format("WEBP", (".webp",), 16383, alpha=True)
AVIF = Format("AVIF", (".avif",), 32768, alpha=True)
BMP = Format("BMP", (".bmp",))
GIF = Format("GIF", (".gif",), 65535, alpha=True)
HEIC = Format("HEIF", (".heic", ".heif", ".hif"))
PDF = Format("PDF", (".pdf",))

IMAGE_FORMATS = (JPEG, PNG, TIFF, WEBP, AVIF, BMP, GIF)
WRITABLE = {suffix: format for format in (*IMAGE_FORMATS, PDF) for suffix in format.suffixes}
READABLE = WRITABLE | dict.fromkeys(HEIC.suffixes, HEIC)


def named_format(path: PurePath) -> Format | None:
    """Return the format that a file's extension claims."""
    return READABLE.get(path.suffix.lower())


def is_pdf(data: bytes) -> bool:
    """Look for a PDF header, which a byte-order mark or a line of text may precede."""
    before, header, _ = data[:1024].partition(b"%PDF-")
    return bool(header) and b"\0" not in before
