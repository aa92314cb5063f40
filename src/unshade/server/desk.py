"""Where one request is worked on: its private folder, with its uploads checked and saved there."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from fastapi import UploadFile

from unshade.cleaning import own_format
from unshade.errors import LimitError
from unshade.images.decode import EncodedImage, decoding
from unshade.images.formats import HEIC, PDF, TIFF, Format, is_pdf
from unshade.server import pdfs
from unshade.server.limits import Limits

LONGEST_NAME = 120


@dataclass(frozen=True)
class Source:
    """A saved upload.

    Attributes:
        name: What the client calls it. It never becomes part of a path.
        format: What it is written as by default.
    """

    path: Path
    name: PureWindowsPath
    format: Format
    pages: int


def client_name(upload: UploadFile) -> PureWindowsPath:
    """Return an upload's name without folders or control characters."""
    name = PureWindowsPath("".join(filter(str.isprintable, upload.filename or ""))).name
    return PureWindowsPath(name[-LONGEST_NAME:] or "photo")


def _pixel_counts(source: EncodedImage) -> Iterator[int]:
    """Yield the pixels of each part that is held in memory at once."""
    image = source.image
    if source.format not in (TIFF, HEIC):
        yield image.width * image.height * source.page_count
        return
    for number in range(source.page_count):
        with decoding(source.format):
            image.seek(number)
        yield image.width * image.height


@dataclass
class Desk:
    """A request's private folder, its limits, and how many pages it may work on at once."""

    folder: Path
    limits: Limits
    threads: int
    _paths: int = 0
    _pages: int = 0

    def new_path(self) -> Path:
        self._paths += 1
        return self.folder / str(self._paths)

    def take(self, upload: UploadFile, password: str | None = "") -> Source:
        """Save an upload, and check it against the limits before any of it is decoded.

        With None for a `password`, every encrypted PDF is refused.
        """
        path = self.new_path()
        with path.open("w+b") as file:
            shutil.copyfileobj(upload.file, file, 2**20)
            file.seek(0)
            pdf = is_pdf(file.read(1024))
            file.seek(0)
            if not pdf:
                return Source(path, client_name(upload), *self._check_image(file))
        return Source(path, client_name(upload), PDF, self._check_pdf(path, password))

    def _check_image(self, file: BinaryIO) -> tuple[Format, int]:
        source = EncodedImage(file)
        format = own_format(source)
        self._count_pages(source.page_count)
        self._check_pixels(max(_pixel_counts(source)))
        return format, source.page_count

    def _check_pdf(self, path: Path, password: str | None) -> int:
        pages, pixels = pdfs.measure(path, password)
        self._count_pages(pages)
        self._check_pixels(pixels)
        return pages

    def _count_pages(self, pages: int) -> None:
        self._pages += pages
        if self._pages > self.limits.pages:
            raise LimitError(f"{self._pages} pages is over the limit of {self.limits.pages}")

    def _check_pixels(self, pixels: int) -> None:
        if pixels > self.limits.megapixels * 10**6:
            raise LimitError(
                f"{pixels / 10**6:.1f} MP is over the limit of {self.limits.megapixels} MP"
            )
