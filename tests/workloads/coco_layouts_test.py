"""COCO's format as labelling tools export it."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from scenes import assert_scores_as_pycocotools, edit, write_split

WORDS = ["--max_steps=2", "global_batch_size=2", "--seed=1", "model.detections.min_score=0"]


@pytest.fixture
def coco(tmp_path):
    for seed, (split, count) in enumerate({"train": 12, "val": 4}.items()):
        write_split(tmp_path / "coco", split, count, seed)
    return tmp_path / "coco"


def export(coco, split, annotations, images, change=lambda data: None):
    shutil.copytree(coco / split, images, dirs_exist_ok=True)
    annotations.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(coco / f"annotations/instances_{split}.json", annotations)
    edit(annotations, change)


def placeholder(name):
    return lambda data: data["categories"].insert(0, {"id": 0, "name": name})


def prefixed(prefix, key="file_name"):
    def change(data):
        for image in data["images"]:
            image[key] = prefix + image.pop("file_name")

    return change


def roboflow(coco, root):
    for split, name in {"train": "train", "val": "valid"}.items():
        export(
            coco,
            split,
            root / name / "_annotations.coco.json",
            root / name,
            placeholder("red thing"),
        )


def cvat(coco, root):
    for split, name in {"train": "Train", "val": "Validation"}.items():
        export(coco, split, root / f"annotations/instances_{name}.json", root / "images" / name)


def coco_2014(coco, root):
    for split in ["train", "val"]:
        export(
            coco,
            split,
            root / f"annotations/instances_{split}2014.json",
            root / f"images/{split}2014",
        )
        (root / f"annotations/captions_{split}2014.json").write_text("{}")


def lvis(coco, root):
    for split in ["train", "val"]:
        change = prefixed(f"http://images.example/{split}2017/", "coco_url")
        export(coco, split, root / f"lvis_v1_{split}.json", root / f"{split}2017", change)


def labelme(coco, root):
    for split in ["train", "val"]:
        export(
            coco,
            split,
            root / split / "annotations.json",
            root / split / "JPEGImages",
            prefixed("JPEGImages\\"),
        )
        edit(root / split / "annotations.json", placeholder("_background_"))


def label_studio(coco, root):
    for split in ["train", "val"]:
        export(
            coco,
            split,
            root / split / "result.json",
            root / split / "images",
            prefixed("../../label-studio/media/upload/1/"),
        )


@pytest.mark.parametrize("tool", [roboflow, cvat, coco_2014, lvis, labelme, label_studio])
def test_a_layout_trains_as_cocos_own_does(maskrcnn, coco, tmp_path, tool):
    expected = maskrcnn.summary("expected", "--data=coco", *WORDS)
    tool(coco, tmp_path / "data")
    summary = maskrcnn.summary("run", "--data=data", *WORDS)
    for key in ["weights_sha256", "metrics", "eval_samples"]:
        assert summary[key] == expected[key]


@pytest.mark.parametrize("name", ["result.json", "annotations/instances_default.json"])
def test_an_export_without_splits_is_divided(maskrcnn, coco, tmp_path, name):
    export(coco, "train", tmp_path / "data" / name, tmp_path / "data/images")
    summary = maskrcnn.summary("run", "--data=data", *WORDS)
    assert 1 <= summary["eval_samples"] <= 6
    assert "also training" not in (tmp_path / "run/logs/rank-0.txt").read_text()
    assert maskrcnn.summary("again", "eval", "--weights=run")["metrics"] == summary["metrics"]
    whole = maskrcnn.summary("all", "eval", "--weights=run", "input.validation_share=1")
    assert whole["eval_samples"] == 12


def test_ids_may_be_text(maskrcnn, coco, tmp_path):
    def change(data):
        for item in data["images"] + data["categories"]:
            item["id"] = f"no. {item['id']}"
        for item in data["annotations"]:
            item |= {key: f"no. {item[key]}" for key in ["image_id", "category_id"]}

    for file in (coco / "annotations").iterdir():
        edit(file, change)
    summary = maskrcnn.summary("run", "--data=coco", *WORDS)
    truth = coco / "annotations/instances_val.json"
    assert_scores_as_pycocotools(
        summary["metrics"], truth, tmp_path / "run/results/boxes.json", "box"
    )
    printed = maskrcnn(
        "predict", "--weights=run", "--data=coco/val/0.jpg", "predict.min_score=0"
    ).stdout
    ids = {found["category_id"] for found in json.loads(printed)["objects"]}
    # The model has one more output than the data has categories.
    assert ids - {None} == {"no. 7", "no. 42"}


def test_brush_masks_marked_as_crowds_can_be_objects(maskrcnn, coco):
    def mark(crowd):
        for file in (coco / "annotations").iterdir():
            edit(file, lambda data: [item.update(iscrowd=crowd) for item in data["annotations"]])

    mark(0)
    expected = maskrcnn.summary("expected", "--data=coco", *WORDS)
    mark(1)
    assert "input.crowds_are_objects=true" in maskrcnn.refusal("--data=coco", *WORDS)
    summary = maskrcnn.summary("run", "--data=coco", "input.crowds_are_objects=true", *WORDS)
    assert (summary["weights_sha256"], summary["metrics"]) == (
        expected["weights_sha256"],
        expected["metrics"],
    )


def test_captions_keep_case_and_accents(maskrcnn, coco, tmp_path):
    def picture(name):
        for file in (coco / "annotations").iterdir():
            edit(
                file,
                lambda data: [one.update(name=f"{name}{one['id']}") for one in data["categories"]],
            )
        maskrcnn(f"--out={name}", "--data=coco", *WORDS)
        done = maskrcnn(
            "predict", f"--weights={name}", "--data=coco/val/0.jpg", "predict.min_score=0"
        )
        return np.asarray(Image.open(json.loads(done.stdout)["picture"])).tobytes(), done.stderr

    drawn = [picture(name) for name in ["e", "E", "é", "è", "д"]]
    assert len({pixels for pixels, _ in drawn}) == 5 and not any(
        "font" in said for _, said in drawn
    )
    assert "predict.font" in picture("猫")[1]
