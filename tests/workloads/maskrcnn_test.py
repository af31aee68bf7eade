"""Mask R-CNN's commands, as a user runs them."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from mllogs import check, events
from PIL import Image
from pycocotools import mask as masks
from scenes import assert_scores_as_pycocotools, edit, write_split

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def scenes(tmp_path):
    root = tmp_path / "my scénes"
    write_split(root, "train", 100)
    write_split(root, "val", 23, seed=1)
    return root


def test_tiny_meets_its_target_and_its_log_passes(maskrcnn, tmp_path):
    summary = maskrcnn.summary("run", "--seed=1")
    assert summary["target_met"] and summary["eval_samples"] == 100
    assert min(summary["metrics"]["box_ap50"], summary["metrics"]["mask_ap50"]) >= 0.7
    result = check(tmp_path / "run/mllog.txt", "3.1.0")
    assert result.returncode == 0, result.stdout
    last = {event["key"]: event["value"] for event in events(tmp_path / "run/mllog.txt")}
    assert last["eval_accuracy"] == {
        "BBOX": summary["metrics"]["box_ap"],
        "SEGM": summary["metrics"]["mask_ap"],
    }


def test_files_train_evaluate_on_any_ranks_export_and_predict(maskrcnn, scenes, tmp_path):
    data = f"--data={scenes}"
    words = ["--seed=1", data, "schedule.epochs=20", "evaluation.every_epochs=20"]
    trained = maskrcnn.summary("run", *words, "evaluation.samples_per_rank=1", "precision=fp32")
    assert trained["eval_samples"] == 23
    for shape, name in {"box": "boxes", "mask": "masks"}.items():
        annotations = scenes / "annotations/instances_val.json"
        assert_scores_as_pycocotools(
            trained["metrics"], annotations, tmp_path / f"run/results/{name}.json", shape
        )

    maskrcnn("export", "--weights=run", "--out=model.safetensors")
    one = maskrcnn.summary("one", "eval", "--weights=run", data, "threads=1")
    three = maskrcnn.summary(
        "three",
        "eval",
        "--weights=model.safetensors",
        data,
        "--nproc=3",
        "precision=fp32",
        "evaluation.samples_per_rank=1",
    )
    assert three["metrics"] == one["metrics"] and three["eval_samples"] == 23
    assert one["metrics"]["mask_ap"] == pytest.approx(trained["metrics"]["mask_ap"], abs=1e-3)

    printed = maskrcnn("predict", "--weights=run", f"--data={scenes}/val", "--out=seen").stdout
    assert printed == (tmp_path / "seen/predictions.jsonl").read_text()
    records = [json.loads(line) for line in printed.splitlines()]
    assert len(records) == 23
    assert {one["label"] for record in records for one in record["objects"]} == {
        "red thing",
        "blue thing",
    }
    for record in records:
        before, after = (np.array(Image.open(record[key]), int) for key in ["file", "picture"])
        changed = np.abs(after - before).max(2) > 8
        assert changed.any() == bool(record["objects"])
        for one in record["objects"]:
            assert changed[masks.decode(one["segmentation"]) == 1].mean() > 0.9
    inside = [f"--data={scenes}/val", f"--out={scenes}/val/seen"]
    assert "among the files" in maskrcnn("predict", "--weights=run", *inside, code=2).stderr


@pytest.mark.parametrize("ranks", [1, 2])
def test_resuming_repeats_the_run_bit_for_bit(maskrcnn, scenes, ranks):
    words = ["--seed=1", f"--data={scenes}", f"--nproc={ranks}", "schedule.epochs=2"]
    words += ["target.enabled=false", "input.shrink=0.3", "input.keep_empty_images=true"]
    whole = maskrcnn.summary("whole", *words)
    maskrcnn.summary("parts", *words, "--max_steps=17")
    resumed = maskrcnn.summary("parts", "--resume", f"--nproc={ranks}")
    assert resumed["resumed_from_step"] == 17
    assert (resumed["weights_sha256"], resumed["metrics"]) == (
        whole["weights_sha256"],
        whole["metrics"],
    )


def test_the_coco_preset_takes_full_size_steps_on_two_ranks(maskrcnn, sample_data, tmp_path):
    data = tmp_path / "coco"
    (data / "annotations").mkdir(parents=True)
    for split in ["train2017", "val2017"]:
        (data / split).symlink_to(sample_data / "coco-mini" / split)
        name = f"annotations/instances_{split}.json"
        (data / name).write_text((sample_data / "coco-mini" / name).read_text())

    def keep_two(annotations):
        kept = {image["id"] for image in annotations["images"][:2]}
        annotations["images"] = annotations["images"][:2]
        annotations["annotations"] = [
            one for one in annotations["annotations"] if one["image_id"] in kept
        ]

    edit(data / "annotations/instances_val2017.json", keep_two)
    words = ["--preset=coco", f"--data={data}", "--nproc=2", "global_batch_size=2", "--max_steps=2"]
    words += ["allow.unfit_weights=true", "schedule.peak_learning_rate=0.02"]
    summary = maskrcnn.summary("run", *words, "evaluation.samples_per_rank=1")
    assert len(summary["losses"]) == 7 and all(
        0 < loss < 100 for loss in summary["losses"].values()
    )
    assert not any("recipe" in reason for reason in summary["unscored_because"])
    assert any("R-50.pkl" in reason for reason in summary["unscored_because"])
    result = check(tmp_path / "run/mllog.txt", "3.1.0")
    [failure] = re.findall("WARNING - +(.*)", result.stdout)
    assert "eval_accuracy" in failure and "0.377" in failure, result.stdout
    last = {event["key"]: event["value"] for event in events(tmp_path / "run/mllog.txt")}
    assert last["opt_learning_rate_warmup_factor"] == pytest.approx(0.02 / 625)


def test_the_layout_may_be_in_any_letter_case(maskrcnn, scenes):
    words = [f"--data={scenes}", "--seed=1", "--max_steps=2"]
    clean = maskrcnn.summary("clean", *words)
    for path in [*scenes.glob("annotations/*"), *scenes.iterdir()]:
        path.rename(path.with_name(path.name.title()))
    capitals = maskrcnn.summary("capitals", *words)
    assert (capitals["weights_sha256"], capitals["eval_samples"]) == (clean["weights_sha256"], 23)


def test_mistakes_in_a_data_set_are_named_before_training(maskrcnn, scenes, tmp_path):
    def refusal(*words):
        return maskrcnn.refusal(f"--data={scenes}", "--out=run", *words)

    assert "add model.classes=3" in refusal("model.classes=2")
    assert "has the id 7" in refusal("model.labels=category_ids")
    validation = scenes / "annotations/instances_val.json"
    edit(validation, lambda data: data["categories"][0].update(name="green thing"))
    assert "'green thing', where the training data's category 7 is 'red thing'" in refusal()
    image = scenes / "val/1.png"
    Image.open(image).transpose(Image.Transpose.ROTATE_90).save(image)
    assert re.search("1.png has .* annotations say", refusal())
    image.unlink()
    assert "val/1.png" in refusal()
    edit(validation, lambda data: [one.pop("segmentation") for one in data["annotations"]])
    assert "only boxes" in refusal()
    validation.rename(validation.with_name("instances_default.json"))
    assert "instances_default.json is of no split" in refusal()
    shutil.rmtree(validation.parent)
    assert "has no annotations in COCO's format" in refusal()
    assert not (tmp_path / "run").exists()


def test_what_training_leaves_out_or_doubts_is_reported(maskrcnn, scenes):
    def spoil(data):
        for one in data["annotations"]:
            x, y, width, height = one["bbox"]
            one |= {"bbox": [x, y, x + width, y + height], "iscrowd": 0}
        data["annotations"][0]["iscrowd"] = 1
        data["annotations"][1]["bbox"] = [0, 0, 0, 0]

    assert "warning" not in maskrcnn("prepare", f"--data={scenes}").stdout
    edit(scenes / "annotations/instances_train.json", spoil)
    said = maskrcnn("prepare", f"--data={scenes}", "allow.odd_data=true").stdout
    assert "1 with iscrowd and 0 with empty boxes" in said and "far from their mask" in said


def test_a_stored_run_still_opens_and_resumes(maskrcnn, tmp_path):
    stored = json.loads((STORED / "maskrcnn-run-v1/summary.json").read_text())
    summary = maskrcnn.summary("run", "eval", f"--weights={STORED}/maskrcnn-run-v1")
    assert summary["weights_sha256"] == stored["weights_sha256"]
    shutil.copytree(STORED / "maskrcnn-run-v1", tmp_path / "old")
    assert maskrcnn.summary("old", "--resume", "--max_steps=3")["resumed_from_step"] == 2
