"""A taught guard and its file. docs/guard.md gives the format."""

from __future__ import annotations  # or naming np.random imports it, at every start

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from unshade.errors import UnshadeError
from unshade.guard.layers import Examples, LastLayers
from unshade.guard.planes import planes
from unshade.guard.shipped import DETECTOR, fingerprint, shipped_examples, shipped_layers
from unshade.light.shrink import LONGEST, MULTIPLE

FORMAT = 1
MOST_CROPS = 100
LARGEST_FILE = 64_000_000  # bytes, unpacked
VIEWS = 120  # of all the crops together, or one of each if that is more


class Crop(NamedTuple):
    """A labelled thing and a little of the ground round it, at the detector's scale."""

    planes: np.ndarray  # HxWx4 uint8: RGB, and the mask as it was when taught
    boxes: np.ndarray  # Nx4: the thing, then any other labelled things in sight
    label: int  # an index into the guard's names


def _views(crops: Sequence[Crop], rng: np.random.Generator) -> Iterator[Examples]:
    """Show the detector each crop at other sizes, tones and mask states."""
    first_label = len(shipped_layers().rows)
    for number in range(max(VIEWS, len(crops))):
        crop, varied = crops[number % len(crops)], number >= len(crops)
        scale = np.exp(rng.uniform(-0.35, 0.35) + rng.normal(0, 0.06, 2)) if varied else np.ones(2)
        size = np.maximum(crop.planes.shape[1::-1] * scale, 1).astype(int)
        view = cv2.resize(crop.planes, size.tolist())
        photo, mask = view[..., :3], view[..., 3]
        if varied:
            photo = cv2.transform(
                photo, np.diag(np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.06, 3)))
            )
        view = planes(None if varied and mask.any() and rng.random() < 0.2 else photo, mask)
        right, bottom = np.maximum(-size % MULTIPLE, 192 - size)
        view = cv2.copyMakeBorder(view, 0, bottom, 0, right, cv2.BORDER_REPLICATE)
        labels = np.full(len(crop.boxes), -1)
        labels[0] = first_label + crop.label
        yield DETECTOR.examples(DETECTOR.look(view), crop.boxes * np.tile(scale, 2), labels, rng)


@dataclass(frozen=True, eq=False)
class TaughtGuard:
    """Last layers that know more things than lettering, and the crops that they learnt from."""

    names: tuple[str, ...]
    crops: tuple[Crop, ...]
    layers: LastLayers

    @classmethod
    def fit(cls, names: Sequence[str], crops: Sequence[Crop]) -> TaughtGuard:
        examples = Examples.joined([shipped_examples(), *_views(crops, np.random.default_rng(0))])
        return cls(tuple(names), tuple(crops), shipped_layers().fitted(examples))

    def to_bytes(self) -> bytes:
        arrays = {
            "format": np.array(FORMAT),
            "base": np.array(fingerprint()),
            "names": np.array(self.names),
            "labels": np.array([crop.label for crop in self.crops]),
            "rows": self.layers.rows,
            "regressor": self.layers.regressor,
        }
        for number, crop in enumerate(self.crops):
            arrays |= {f"planes_{number}": crop.planes, f"boxes_{number}": crop.boxes}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)  # type: ignore[arg-type]
        return buffer.getvalue()

    @staticmethod
    @lru_cache(4)
    def from_bytes(data: bytes) -> TaughtGuard:
        """Open a guard file. One taught on other base weights is fitted again, in seconds."""
        try:
            base, guard = _parse(data)
        except UnshadeError:
            raise
        except (
            ValueError,
            TypeError,
            KeyError,
            EOFError,
            MemoryError,
            RuntimeError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise UnshadeError("not a guard file from unshade teach, or a damaged one") from error
        return guard if base == fingerprint() else TaughtGuard.fit(guard.names, guard.crops)


def _parse(data: bytes) -> tuple[str, TaughtGuard]:
    if (
        sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        > LARGEST_FILE
    ):
        raise ValueError("too large")
    stored = np.load(io.BytesIO(data), allow_pickle=False)
    if (version := int(stored["format"])) > FORMAT:
        raise UnshadeError(f"the guard file has format {version}: upgrade unshade to read it")
    names, base = tuple(map(str, stored["names"])), str(stored["base"])
    crops = tuple(
        Crop(stored[f"planes_{number}"], stored[f"boxes_{number}"].astype(np.float32), int(label))
        for number, label in enumerate(stored["labels"][: MOST_CROPS + 1])
    )
    layers = LastLayers(*(stored[name].astype(np.float32) for name in ("rows", "regressor")))
    rows, width = shipped_layers().rows.shape
    fits = (layers.rows.shape, layers.regressor.shape) == (
        (rows + len(names), width),
        (width + 1, 4),
    )
    sound = all(
        crop.planes.dtype == np.uint8
        and crop.planes.shape[2:] == (4,)
        and 0 < crop.planes.size <= LONGEST * 512
        and crop.boxes.shape[1:] == (4,)
        and len(crop.boxes)
        and (crop.boxes[:, 2:] > crop.boxes[:, :2]).all()
        for crop in crops
    )
    labelled = {crop.label for crop in crops} == set(range(len(names)))
    if not (
        sound and labelled and 0 < len(crops) <= MOST_CROPS and (fits or base != fingerprint())
    ):
        raise ValueError("inconsistent")
    return base, TaughtGuard(names, crops, layers)
