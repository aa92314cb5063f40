"""Decide which metadata goes on: capture details do; location and stale previews do not."""

from PIL import Image
from PIL.ExifTags import IFD, Base

# A list of what to keep, because maker notes and XMP can hold a location too, and because
# in a TIFF the same directory describes the old pixel layout.
KEPT = (
    Base.DateTime, Base.Make, Base.Model, Base.Artist, Base.Copyright, Base.ImageDescription,
    Base.DocumentName, Base.PageName, Base.Software,
)  # fmt: skip
LAYOUT = (Base.Orientation, Base.XResolution, Base.YResolution, Base.ResolutionUnit)
STALE = (Base.MakerNote, Base.ExifImageWidth, Base.ExifImageHeight, IFD.Interop)


def orientation(image: Image.Image) -> int:
    """Return the EXIF orientation, 1 to 8. Phones write 0 for upright."""
    value = image.getexif().get(Base.Orientation)
    return value if isinstance(value, int) and 1 <= value <= 8 else 1


def kept_exif(image: Image.Image, as_stored: bool = False) -> bytes:
    """Return the EXIF block to write, for pixels turned upright or left `as_stored`."""
    source, kept = image.getexif(), Image.Exif()
    kept.update({tag: source[tag] for tag in KEPT if isinstance(source.get(tag), str)})
    capture = {tag: value for tag, value in source.get_ifd(IFD.Exif).items() if tag not in STALE}
    if Base.DateTimeOriginal in source:  # where a TIFF may keep it
        capture.setdefault(Base.DateTimeOriginal, source[Base.DateTimeOriginal])
    if capture:
        kept[IFD.Exif] = capture
    if as_stored:
        kept.update({tag: source[tag] for tag in LAYOUT if source.get(tag)})
    return kept.tobytes() if kept else b""


def holds_location(image: Image.Image) -> bool:
    """Say whether a file has GPS tags, a thumbnail, or blocks in which either can hide."""
    exif = image.getexif()
    hidden = Base.MakerNote in exif.get_ifd(IFD.Exif) or image.info.get("xmp")
    return bool(IFD.GPSInfo in exif or exif.get_ifd(IFD.IFD1) or hidden)


def dpi(image: Image.Image) -> tuple[float, float] | None:
    """Return the stated resolution, across and down the stored pixels."""
    across, down = (round(float(value), 2) for value in image.info.get("dpi", (0, 0)))
    # PNG stores pixels a metre, so 300 reads back as 299.9994; TIFF says 1 for unknown.
    return (across, down) if min(across, down) > 1 else None
