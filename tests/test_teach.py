"""`unshade teach`, and the files that it reads and writes."""

import base64
import io
import json
import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from outdoors import COLOURS, SIZE, ground, in_sun, keyhole, lettering, stencilled
from scenery import encoded, opened, shadow_cover

import unshade
from unshade.files.labels import read_labels
from unshade.guard.taught import TaughtGuard
from unshade.teaching import teach

STORED = Path(__file__).with_name("guards")


def marked(number):
    rng = np.random.default_rng(number)
    cover = keyhole(rng.integers(90, 330, 2).tolist(), int(rng.integers(25, 42)))
    photo = ground(list(COLOURS)[number % 3], contrast=rng.uniform(0.2, 0.5))
    return stencilled(np.roll(photo, 50 * number, axis=1), cover), cover


def coco(folder, count=1):
    images, annotations = [], []
    (folder / "images").mkdir()
    for number in range(count):
        photo, cover = marked(number)
        (folder / f"images/{number}.png").write_bytes(encoded(photo, "PNG"))
        images.append(
            {"id": number, "file_name": f"{number}.png", "width": SIZE[0], "height": SIZE[1]}
        )
        box = cv2.boundingRect(cover.view(np.uint8))
        annotations.append({"image_id": number, "category_id": 1, "bbox": list(box)})
    return {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "锁孔"}]}


def boxes_of(path):
    return [photo.boxes for photo in read_labels([path], None)]


def false_shadow(guard):
    cases = map(marked, range(20, 29))
    return np.mean(
        [unshade.detect(photo, guard=guard).mask[cover].mean() for photo, cover in cases]
    )


def test_ten_examples_halve_a_symbols_false_shadow_and_cost_nothing_else(run, tmp_path):
    Path("labels.json").write_text(json.dumps(coco(tmp_path, 10)))
    result = run("teach", "labels.json", "-o", "my.guard")
    assert b"before" in result.stdout
    assert "crop" in result.stderr
    assert Path("my.guard").stat().st_size < 1_000_000
    assert false_shadow(True) > 0.3
    assert false_shadow("my.guard") < false_shadow(True) / 2

    shadow, text = shadow_cover(SIZE[::-1]) > 0.5, lettering("Harbour Road", (20, 30), 50)
    assert unshade.clean_mask(shadow | text, guard="my.guard")[text].mean() < 0.1
    assert (
        unshade.detect(in_sun(ground("grass")), guard=Path("my.guard")).mask[shadow].mean() > 0.95
    )

    photo, cover = marked(30)
    Path("new.png").write_bytes(encoded(photo, "PNG"))
    run("new.png", "--guard", "my.guard", "-o", "kept.png")
    assert (
        np.asarray(opened(Path("kept.png").read_bytes()))[cover].mean() < 1.05 * photo[cover].mean()
    )
    assert "exists" in run("teach", "labels.json", "-o", "my.guard", code=2).stderr
    assert (
        "only a .guard"
        in run("teach", "labels.json", "-o", "labels.json", "--overwrite", code=2).stderr
    )


def repacked(**changes):
    buffer = io.BytesIO()
    np.savez(buffer, **dict(np.load(STORED / "format_1.guard")) | changes)
    return buffer.getvalue()


def test_a_stored_guard_from_other_base_weights_is_fitted_again_from_its_crops():
    guard = TaughtGuard.from_bytes(
        repacked(base="older", rows=np.ones((3, 7)), regressor=np.ones((8, 4)))
    )
    assert (guard.names, len(guard.crops)) == (("keyhole",), 10)
    assert false_shadow(pickle.loads(pickle.dumps(guard))) < false_shadow(True) / 2


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: b"", "not a guard file"),
        (lambda: pickle.dumps({}), "not a guard file"),
        (lambda: repacked()[:-300], "damaged"),
        (lambda: repacked(names=np.array([{}])), "damaged"),
        (lambda: repacked(boxes_0=np.zeros((1, 3))), "damaged"),
        (lambda: repacked(format=2), "upgrade unshade"),
    ],
)
def test_a_bad_guard_file_is_named_with_its_cause(put, data, cause):
    with pytest.raises(unshade.UnshadeError, match=rf"bad\.guard: .*{cause}"):
        unshade.detect(ground("grass"), guard=put("bad.guard", data()))


def test_the_command_checks_its_guard_before_any_photo(run, put):
    assert "cannot read the guard" in run(put("a.jpg"), "--guard", "none.guard", code=2).stderr
    assert "contradict" in run("a.jpg", "--guard", "none.guard", "--no-guard", code=2).stderr
    run("a.jpg", "--no-guard", "--subject", "scene")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_coco_and_labelme_give_the_same_boxes_however_they_are_saved(tmp_path, encoding):
    document = coco(tmp_path)
    x, y, width, height = document["annotations"][0]["bbox"]
    shapes = [
        {"label": "锁孔", "shape_type": "rectangle", "points": [[x + width, y], [x, y + height]]}
    ]
    embedded = base64.b64encode((tmp_path / "images/0.png").read_bytes()).decode()
    halved = {"images": [{"id": "0", "file_name": "0.png", "width": 320, "height": 240}]}
    halved["annotations"] = [
        document["annotations"][0] | {"bbox": [x / 2, y / 2, width / 2, height / 2]}
    ]
    forms = [
        document,
        document | halved,
        {"shapes": shapes, "imagePath": "..\\elsewhere\\0.png", "imageData": None},
        {"shapes": shapes, "imagePath": "gone.png", "imageData": embedded},
    ]
    for number, form in enumerate(forms):
        (tmp_path / f"{number}.json").write_text(json.dumps(form, ensure_ascii=False), encoding)
    assert boxes_of(tmp_path) == [[("锁孔", (x, y, x + width, y + height))]] * len(forms)


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        ("annotations", {"bbox": [5, 5, 0, 9]}, r"annotations\[1\]: its box has no area"),
        ("annotations", {"bbox": [5, 5, 9]}, r"annotations\[1\]: its bbox must be"),
        ("annotations", {"bbox": [5, 5, "wide", 9]}, r"annotations\[1\]: .*wide"),
        ("annotations", {"bbox": [0.1, 0.1, 0.3, 0.3]}, r"1\.png: box 1 .* at least"),
        ("annotations", {"bbox": [900, 5, 50, 50]}, r"1\.png: box 1 .* 640x480"),
        ("annotations", {"image_id": 7}, r"annotations\[1\]: no image has the id 7"),
        ("annotations", {"category_id": 7}, r"annotations\[1\]: no category"),
        ("images", {"file_name": "gone.png"}, r"gone\.png: the photo is not under"),
        ("images", {"width": 480, "height": 640}, r"1\.png: the boxes were drawn on 480x640"),
    ],
)
def test_a_bad_label_is_named(tmp_path, part, change, message):
    document = coco(tmp_path, 2)
    document[part][1] |= change
    (tmp_path / "labels.json").write_text(json.dumps(document))
    with pytest.raises(unshade.UnshadeError, match=message):
        teach(read_labels([tmp_path / "labels.json"], None))


KEYS = [
    "annotations",
    "images",
    "shapes",
    "id",
    "image_id",
    "bbox",
    "points",
    "label",
    "shape_type",
]
documents = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from(["", "circle"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner),
)


@given(st.fixed_dictionaries({}, optional=dict.fromkeys(KEYS[:3], documents)))
def test_json_of_any_other_shape_gets_a_message(tmp_path_factory, document):
    path = tmp_path_factory.mktemp("labels") / "labels.json"
    path.write_text(json.dumps(document))
    with pytest.raises(unshade.UnshadeError, match=r"labels\.json|no boxes"):
        teach(read_labels([path], None))
