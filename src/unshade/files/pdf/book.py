"""Bind photos into one PDF."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from unshade.cleaning import clean_picture
from unshade.errors import blaming
from unshade.files.parallel import in_order
from unshade.files.pdf.streams import ImageStream, image_stream, spooled_objects
from unshade.images import jpeg, metadata
from unshade.images.decode import EncodedImage
from unshade.images.formats import JPEG
from unshade.images.picture import Picture
from unshade.options import Options

A4 = (595.28, 841.89)  # points
SCREEN_DPI = 96  # cameras and screenshots claim this or less, whatever they show
LONGEST_SIDE = 14400  # points; readers refuse more
# EXIF orientation -> the matrix that draws stored pixels upright in a unit square.
UPRIGHT = {
    1: "1 0 0 1 0 0", 2: "-1 0 0 1 1 0", 3: "-1 0 0 -1 1 1", 4: "1 0 0 -1 0 1",
    5: "0 -1 -1 0 1 1", 6: "0 -1 1 0 0 1", 7: "0 1 1 0 0 0", 8: "0 1 -1 0 1 0",
}  # fmt: skip


@dataclass(frozen=True)
class Page:
    image: ImageStream
    size: tuple[float, float]
    profile: bytes | None
    orientation: int


def page_size(picture: Picture) -> tuple[float, float]:
    """Return the size in points: a scan's own, or for a photo the largest that fits A4."""
    height, width = picture.pixels.shape[:2]
    if picture.dpi and max(picture.dpi) > SCREEN_DPI:
        size = (round(width * 72 / picture.dpi[0], 2), round(height * 72 / picture.dpi[1], 2))
        if max(size) <= LONGEST_SIDE:
            return size
    scale = min(A4[0] / min(width, height), A4[1] / max(width, height))
    return round(width * scale, 2), round(height * scale, 2)


def _page(source: EncodedImage, original: Picture, options: Options) -> Page:
    picture = clean_picture(original, options).on_white()
    if picture is original and source.format is JPEG and source.image.mode != "CMYK":
        # Nothing changed, so the JPEG goes in as it is stored, and the page turns it.
        image = image_stream(picture, jpeg.relabel(source.data, None, b"", None))
        image.entries["/Width"], image.entries["/Height"] = source.image.size
        return Page(
            image, page_size(picture), picture.icc_profile, metadata.orientation(source.image)
        )
    return Page(image_stream(picture), page_size(picture), picture.icc_profile, 1)


def bind(
    files: Iterable[tuple[str, EncodedImage]], target: Path, options: Options, threads: int
) -> None:
    """Clean encoded images, each given with a name for errors, into a PDF in that order."""

    def pages_of(file: tuple[str, EncodedImage]) -> list[Page]:
        name, source = file
        with blaming(name):
            return [_page(source, picture, options) for picture in source.pages()]

    references = (f"{number} 0 R" for number in count(1))
    catalogue, tree, kids = next(references), next(references), []
    profiles: dict[bytes, str] = {}
    with spooled_objects() as objects:
        for page in (page for pages in in_order(pages_of, files, threads) for page in pages):
            image, content, leaf = next(references), next(references), next(references)
            entries = page.image.entries
            channels = 3 if entries["/ColorSpace"] == "/DeviceRGB" else 1
            if page.profile and page.profile[16:20] == (b"RGB " if channels == 3 else b"GRAY"):
                if page.profile not in profiles:
                    profiles[page.profile] = next(references)
                    objects.put_stream(profiles[page.profile], page.profile, {"/N": channels})
                entries = entries | {"/ColorSpace": ["/ICCBased", profiles[page.profile]]}
            objects.put_stream(image, page.image.data, entries)
            width, height = page.size
            drawing = f"{width} 0 0 {height} 0 0 cm {UPRIGHT[page.orientation]} cm /Photo Do"
            objects.put_stream(content, drawing.encode(), {})
            objects.put(
                leaf,
                {
                    "/Type": "/Page",
                    "/Parent": tree,
                    "/MediaBox": [0, 0, width, height],
                    "/Resources": {"/XObject": {"/Photo": image}},
                    "/Contents": content,
                },
            )
            kids.append(leaf)
        objects.put(tree, {"/Type": "/Pages", "/Kids": kids, "/Count": len(kids)})
        objects.put(catalogue, {"/Type": "/Catalog", "/Pages": tree})
        objects.put("trailer", {"/Root": catalogue, "/Size": int(next(references).split()[0])})
        objects.write(target)
