"""Read boxes from COCO and LabelMe JSON, with the photos that they were drawn on."""

import base64
import glob
import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

from unshade.errors import UnshadeError, blaming
from unshade.images.decode import EncodedImage
from unshade.teaching import LabelledPhoto

Box = tuple[float, float, float, float]
OUTLINES = ("rectangle", "polygon", "mask", "oriented_rectangle")


@contextmanager
def _entry(name: str) -> Iterator[None]:
    """Name the entry in which a field is missing or of the wrong kind."""
    with blaming(name):
        try:
            yield
        except UnshadeError:
            raise
        except KeyError as error:
            raise UnshadeError(f"it has no {error}") from error
        except (TypeError, ValueError, AttributeError, IndexError, ZeroDivisionError) as error:
            raise UnshadeError(f"a field is malformed: {error}") from error
        except OSError as error:
            raise UnshadeError(f"cannot read it: {error.strerror or error}") from error


def _checked(box: Box) -> Box:
    if not (all(map(math.isfinite, box)) and box[2] > box[0] and box[3] > box[1]):
        raise UnshadeError("its box has no area")
    return box


def _find(name: str, folder: Path) -> Path:
    """Look where the labels say, then beside them, then one folder down, as tools export."""
    written = PureWindowsPath(name)  # which splits at either kind of slash
    for path in folder / written.as_posix(), folder / written.name:
        if path.is_file():
            return path
    below = sorted(folder.glob(f"*/{glob.escape(written.name)}"))
    if len(below) != 1:
        problem = "is in several folders" if below else "is not"
        raise UnshadeError(f"the photo {problem} under {folder}: pass --images FOLDER")
    return below[0]


def _photo(
    name: str, data: bytes, drawn_on: tuple[Any, Any], boxes: list[tuple[str, Box]]
) -> LabelledPhoto:
    """Decode a photo, and scale its boxes if they were drawn on a resized copy."""
    picture = next(EncodedImage(data).pages())
    height, width = picture.pixels.shape[:2]
    across, down = (
        side / float(given or side) for side, given in zip((width, height), drawn_on, strict=True)
    )
    if not math.isclose(across, down, rel_tol=0.02):
        raise UnshadeError(
            f"the boxes were drawn on {drawn_on[0]}x{drawn_on[1]} pixels, "
            f"but upright the photo is {width}x{height}"
        )
    scaled = [
        (label, (a * across, b * down, c * across, d * down)) for label, (a, b, c, d) in boxes
    ]
    return LabelledPhoto(name, picture, scaled)


def _coco(document: dict[str, Any], folder: Path) -> Iterator[LabelledPhoto]:
    with _entry("images"):
        images = {str(image["id"]): image for image in document["images"]}
    with _entry("categories"):
        names = {str(kind["id"]): str(kind["name"]) for kind in document.get("categories", [])}
    boxes = defaultdict(list)
    for number, annotation in enumerate(document["annotations"]):
        with _entry(f"annotations[{number}]"):
            if (image_id := str(annotation["image_id"])) not in images:
                raise UnshadeError(f"no image has the id {image_id}")
            if len(annotation["bbox"]) != 4:
                raise UnshadeError("its bbox must be [x, y, width, height]")
            x, y, width, height = map(float, annotation["bbox"])
            kind = str(annotation.get("category_id", ""))
            if names and kind not in names:
                raise UnshadeError(f"no category has the id {kind}")
            boxes[image_id].append((names.get(kind, kind), _checked((x, y, x + width, y + height))))
    for image_id, drawn in boxes.items():
        image = images[image_id]
        with _entry(name := str(image.get("file_name", f"image {image_id}"))):
            data = _find(image["file_name"], folder).read_bytes()
            photo = _photo(name, data, (image.get("width"), image.get("height")), drawn)
        yield photo


def _labelme_box(shape: dict[str, Any]) -> Box:
    points = [(float(x), float(y)) for x, y in shape["points"]]
    if (kind := shape.get("shape_type") or "polygon") == "circle":
        (x, y), radius = points[0], math.dist(*points)
        return x - radius, y - radius, x + radius, y + radius
    if kind not in OUTLINES:
        raise UnshadeError(f"a {kind} encloses nothing: draw a rectangle")
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _labelme(document: dict[str, Any], folder: Path) -> Iterator[LabelledPhoto]:
    boxes = []
    for number, shape in enumerate(document["shapes"]):
        with _entry(f"shapes[{number}]"):
            boxes.append((str(shape["label"]), _checked(_labelme_box(shape))))
    if boxes:
        with _entry(name := str(document.get("imagePath", "the photo"))):
            embedded = document.get("imageData")
            data = (
                base64.b64decode(embedded)
                if embedded
                else _find(document["imagePath"], folder).read_bytes()
            )
            photo = _photo(
                name, data, (document.get("imageWidth"), document.get("imageHeight")), boxes
            )
        yield photo


def read_labels(paths: Iterable[Path], images: Path | None) -> Iterator[LabelledPhoto]:
    """Yield the labelled photos of JSON files, or folders of them, one at a time."""
    for path in paths:
        for file in (
            sorted(
                path.glob(
                    "[!.]*.json",
                )
            )
            if path.is_dir()
            else [path]
        ):
            with _entry(str(file)):
                try:
                    document = json.loads(file.read_bytes())
                except (ValueError, RecursionError) as error:
                    raise UnshadeError(f"not valid JSON: {error}") from error
                if not isinstance(document, dict) or not document.keys() & {
                    "annotations",
                    "shapes",
                }:
                    raise UnshadeError(
                        'neither COCO, with "annotations", nor LabelMe, with "shapes"'
                    )
                read = _labelme if "shapes" in document else _coco
                yield from read(document, images or file.parent)
