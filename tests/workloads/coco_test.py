"""Scoring result files, and reading annotations as people really have them."""

import json

import numpy as np
import pytest
from scenes import as_runs, assert_scores_as_pycocotools, edit, write_split


@pytest.fixture
def files(tmp_path):
    """Annotations, and results with equal scores, duplicates and over 100 for one image."""
    annotations = write_split(tmp_path / "data", "val", 40)
    data = json.loads(annotations.read_text())
    images = {image["id"]: image for image in data["images"]}
    random = np.random.default_rng(1)
    found = []
    for one in data["annotations"] * 3 + data["annotations"][:1] * 230:
        image = images[one["image_id"]]
        x, y, width, height = (np.add(one["bbox"], random.normal(0, 3, 4))).round().tolist()
        diamond = [
            x,
            y + height / 2,
            x + width / 2,
            y,
            x + width,
            y + height / 2,
            x + width / 2,
            y + height,
        ]
        found.append(
            {
                "image_id": image["id"],
                "category_id": [7, 42, one["category_id"]][random.integers(3)],
                "score": round(random.random(), 1),
                "bbox": [x, y, width, height],
                "segmentation": as_runs(diamond, image["height"], image["width"]),
            }
        )
    results = tmp_path / "results.json"
    results.write_text(json.dumps(found))
    return annotations, results


def words(annotations, results):
    return ["eval", f"--annotations={annotations}", f"--results={results}"]


@pytest.mark.parametrize(("shape", "name", "ap"), [("box", "bbox", 0.505), ("mask", "segm", 0.320)])
def test_the_coco_apis_examples_score_as_in_pycocotools(maskrcnn, sample_data, shape, name, ap):
    annotations = sample_data / "coco-eval/instances_val2014_100.json"
    results = sample_data / f"coco-eval/instances_val2014_fake{name}100_results.json"
    summary = maskrcnn.summary("out", *words(annotations, results))
    assert len(summary["metrics"]) == 12 and summary["eval_samples"] == 100
    assert round(summary["metrics"][f"{shape}_ap"], 3) == ap
    assert_scores_as_pycocotools(summary["metrics"], annotations, results, shape)


def test_ties_crowds_and_long_lists_score_as_in_pycocotools(maskrcnn, files):
    metrics = maskrcnn.summary("out", *words(*files))["metrics"]
    assert 0.02 < metrics["mask_ap"] < 0.9 and metrics["mask_ap_large"] == "NaN"
    for shape in ["box", "mask"]:
        assert_scores_as_pycocotools(metrics, *files, shape)


def test_no_detections_score_zero(maskrcnn, files):
    files[1].write_text("[]")
    result = maskrcnn(*words(*files))
    assert "box_ap          0.0000" in result.stdout and "mask_ap_large   no data" in result.stdout


def test_an_export_of_a_labelling_tool_scores_the_same(maskrcnn, files):
    clean = maskrcnn.summary("clean", *words(*files))["metrics"]
    data = json.loads(files[0].read_text())
    for i, one in enumerate(data["annotations"]):
        one |= {"id": i, "attributes": {"note": ['"{[', None]}, "image_id": str(one["image_id"])}
        one["iscrowd"] = True if one["iscrowd"] else None
    for image in data["images"]:
        image |= {"width": float(image["width"]), "license": None}
    data = {
        "type": "instances",
        "annotations": data["annotations"],
        "categories": data["categories"][::-1],
        "images": data["images"],
    }
    files[0].write_text(json.dumps(data, indent="\t"), encoding="utf-8-sig", newline="\r\n")
    assert maskrcnn.summary("export", *words(*files))["metrics"] == clean


def change_object(**fields):
    return lambda data: data["annotations"][0].update(fields)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.pop("images"), 'no "images"'),
        (lambda data: data["images"].append(data["images"][0]), "two images have the id 1000"),
        (lambda data: data["images"][1].pop("width"), "images: number 2: it needs"),
        (lambda data: data["images"][1].update(width=2**40), "more than 268435456 pixels"),
        (change_object(image_id=5), "is on image 5, which is not among the images"),
        (change_object(image_id="first"), 'on image "first", which is not among the images'),
        (change_object(image_id=1.5), "found 1.5"),
        (change_object(category_id=8), "on image 1000 (0.jpg): category_id 8"),
        (change_object(bbox=[1, 2, 3]), "on image 1000: bbox: expected [x, y, width, height]"),
        (change_object(bbox=[9, 9, -3, 3]), "its bbox is -3 wide"),
        (change_object(bbox=[1, 2, float("nan"), 4]), "expected a number, found NaN"),
        (change_object(segmentation=[1, 2, 3, 4, 5, 6]), "expected a polygon"),
        (change_object(segmentation=[[1, 2, 3, 4, 5]]), "a polygon has 5 numbers"),
        (change_object(segmentation={"size": [2, 2], "counts": [4]}), "has the size [2, 2]"),
        (change_object(segmentation={"size": [2, 2], "counts": [3]}), "cover 3 of 2x2"),
        (change_object(segmentation=[], bbox=[]), "neither a bbox nor a segmentation"),
    ],
)
def test_bad_annotations_are_refused_by_place(maskrcnn, files, change, message):
    edit(files[0], change)
    refusal = maskrcnn.refusal(*words(*files))
    assert message in refusal and files[0].name in refusal


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda found: found[2].update(image_id=5),
            "detection 3: image 5 is not in the annotations",
        ),
        (lambda found: found[2].pop("score"), "detection 3: it needs"),
        (lambda found: found[2].pop("bbox"), "detection 3: it differs from the first"),
    ],
)
def test_bad_results_are_refused_by_place(maskrcnn, files, change, message):
    edit(files[1], change)
    assert f"results.json: {message}" in maskrcnn.refusal(*words(*files))


def test_other_files_and_flags_are_refused(maskrcnn, resnet, files, tmp_path):
    annotations, results = files
    assert "it is a list, as results are" in maskrcnn.refusal(*words(results, annotations))
    assert "expected a list, found an object" in maskrcnn.refusal(*words(annotations, annotations))
    assert "needs --annotations" in maskrcnn.refusal("eval", f"--results={results}")
    assert "does not take --weights" in maskrcnn.refusal(*words(*files), "--weights=run")
    assert "unknown flag" in resnet.refusal(*words(*files))
    whole = annotations.read_text()
    for text in ["", whole[:-1], whole[: len(whole) // 2], whole + whole]:
        annotations.write_text(text)
        assert "cut short or is not JSON: parse error at line 1, column" in maskrcnn.refusal(
            *words(*files)
        )
    assert not (tmp_path / "runs").exists()
