"""Put new images into a PDF without holding them all in memory.

pikepdf keeps every stream written to it in memory until the file is saved. So the images wait in
a private temporary folder, and qpdf, which is inside pikepdf, reads each as it writes the file.
"""

import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pikepdf

from unshade.errors import UnshadeError
from unshade.files.atomic import blaming_disk, writing
from unshade.images import jpeg
from unshade.images.picture import Picture


@dataclass(frozen=True)
class ImageStream:
    """A compressed image, and the dictionary entries that describe it, in qpdf's JSON."""

    data: bytes
    entries: dict[str, Any]


def image_stream(picture: Picture, as_jpeg: bytes | None = None) -> ImageStream:
    """Compress an opaque picture as its source was, or describe a JPEG of it that is at hand."""
    pixels = picture.pixels
    entries: dict[str, Any] = {
        "/Subtype": "/Image",
        "/Width": pixels.shape[1],
        "/Height": pixels.shape[0],
        "/ColorSpace": "/DeviceRGB" if pixels.ndim == 3 else "/DeviceGray",
        "/BitsPerComponent": 1 if picture.bilevel else 8 * pixels.itemsize,
        "/Filter": "/FlateDecode",
    }
    if picture.bilevel:
        return ImageStream(zlib.compress(np.packbits(pixels, axis=1).tobytes()), entries)
    if picture.lossy and pixels.dtype == np.uint8:
        return ImageStream(as_jpeg or jpeg.encode(picture), entries | {"/Filter": "/DCTDecode"})
    # PNG's "up" predictor: each row is tagged 2 and stored as its difference from the row above.
    rows = (
        pixels.astype(pixels.dtype.newbyteorder(">"), copy=False)
        .reshape(len(pixels), -1)
        .view(np.uint8)
    )
    predicted = np.pad(rows, ((0, 0), (1, 0)), constant_values=2)
    predicted[1:, 1:] -= rows[:-1]
    entries["/DecodeParms"] = {
        "/Predictor": 12,
        "/Colors": 3 if pixels.ndim == 3 else 1,
        "/BitsPerComponent": entries["/BitsPerComponent"],
        "/Columns": pixels.shape[1],
    }
    return ImageStream(zlib.compress(predicted.data), entries)


def run_qpdf(job: dict[str, str], target: Path) -> None:
    """Write a PDF by a job in qpdf's JSON."""
    always = {"noWarn": "", "decodeLevel": "none", "newlineBeforeEndstream": ""}  # for PDF/A
    with writing(target) as partial:
        try:
            pikepdf.Job(json.dumps(always | job | {"outputFile": str(partial)})).run()
        except (RuntimeError, pikepdf.PdfError) as error:
            raise UnshadeError(f"cannot write {target}: {error}") from error


def copy_pdf(source: Path, target: Path) -> None:
    with writing(target) as partial:
        shutil.copyfile(source, partial)


class Objects:
    """PDF objects in qpdf's JSON, to be laid over an existing file or to make a new one."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._objects: dict[str, Any] = {}

    def __bool__(self) -> bool:
        return bool(self._objects)

    def put(self, reference: str, value: Any) -> None:
        self._objects[reference if reference == "trailer" else f"obj:{reference}"] = {
            "value": value
        }

    def put_stream(self, reference: str, data: bytes, entries: dict[str, Any]) -> None:
        file = self._folder / reference
        with blaming_disk(file.parent):
            file.write_bytes(data)
        self._objects[f"obj:{reference}"] = {"stream": {"dict": entries, "datafile": str(file)}}

    def write(
        self,
        target: Path,
        over: Path | None = None,
        password: str = "",
        encrypted: bool = False,
        linearize: bool = False,
    ) -> None:
        """Write a new PDF or, with `over`, that PDF with these objects replaced."""
        update = self._folder / "objects.json"
        header = {"jsonversion": 2, "pdfversion": "1.7"}
        update.write_text(json.dumps({"qpdf": [header, self._objects]}), encoding="ascii")
        # qpdf keeps a file's encryption as it is, and cannot then make a repeatable ID.
        job = ({} if encrypted else {"deterministicId": ""}) | (
            {"linearize": ""} if linearize else {}
        )
        if over:
            job |= {"inputFile": str(over), "password": password, "updateFromJson": str(update)}
        else:
            job |= {"inputFile": str(update), "jsonInput": ""}
        run_qpdf(job, target)


@contextmanager
def spooled_objects() -> Iterator[Objects]:
    with TemporaryDirectory(prefix="unshade-") as folder:
        yield Objects(Path(folder))
