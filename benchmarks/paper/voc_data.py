"""PASCAL VOC in COCO format, split into the paper's base classes and five novel ones."""

import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

BASE = [
    *("bicycle", "boat", "car", "motorbike", "bottle", "chair", "diningtable", "pottedplant"),
    *("sofa", "tvmonitor", "cat", "cow", "dog", "horse", "sheep"),
]
NOVEL = ["aeroplane", "bus", "train", "bird", "person"]
LABELS = {name: label for label, name in enumerate(BASE + NOVEL, start=1)}


class Annotated(NamedTuple):
    id: int
    file: Path
    boxes: np.ndarray  # Nx4: left, top, right, bottom
    labels: np.ndarray  # N, from `LABELS`


def read_split(folder: Path, split: str) -> list[Annotated]:
    """Return each photo of a split with its objects, less those marked difficult."""
    coco = json.loads((folder / f"{split}.json").read_bytes())
    labels = {category["id"]: LABELS[category["name"]] for category in coco["categories"]}
    objects = defaultdict(list)
    for entry in coco["annotations"]:
        if not entry["iscrowd"]:
            x, y, width, height = entry["bbox"]
            objects[entry["image_id"]].append(
                (x, y, x + width, y + height, labels[entry["category_id"]])
            )
    tables = ((image, np.array(objects[image["id"]]).reshape(-1, 5)) for image in coco["images"])
    return [
        Annotated(
            image["id"],
            folder / "input" / image["file_name"],
            table[:, :4],
            table[:, 4].astype(int),
        )
        for image, table in tables
    ]
