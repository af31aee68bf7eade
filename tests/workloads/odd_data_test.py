"""Data and weights that cannot be meant are refused before any work, and a key allows them."""

import json
import os
import pickle
import shutil

import numpy as np
import pytest
from clicks import Clicks
from footage import write_data_set, write_trajectory
from safetensors.numpy import load_file, save_file
from scenes import edit, write_split

ONE_STEP = ["--max_steps=1", "global_batch_size=12"]


def strip_metadata(file):
    """Makes an export look like another program's."""
    save_file(load_file(file), file)


def test_class_folders_one_level_too_deep_are_refused(resnet, photos):
    said = resnet("prepare", f"--data={photos}").stdout
    assert "3 classes (blue, green, red)" in said and "15 images of 3 classes in" in said
    for split in ["train", "val"]:
        (photos / split).rename(photos / "images")
        (photos / split).mkdir()
        (photos / "images").rename(photos / split / "images")
    assert f"of one class, {photos}/train/images" in resnet.refusal(f"--data={photos}")
    resnet("prepare", f"--data={photos}", "allow.odd_data=true")


@pytest.mark.parametrize("duplicate", [shutil.copytree, os.symlink])
def test_validation_that_is_the_training_data_is_refused(
    resnet, maskrcnn, dlrm, video, photos, tmp_path, duplicate
):
    shutil.rmtree(photos / "val")
    duplicate(photos / "train", photos / "val")

    annotations = write_split(tmp_path / "coco", "train", 4)
    shutil.copy(annotations, annotations.with_name("instances_val.json"))
    duplicate(tmp_path / "coco/train", tmp_path / "coco/val")

    text = Clicks(300).write(tmp_path / "clicks/train.txt")
    text.with_name("val.txt").write_text("".join(text.read_text().splitlines(True)[100:200]))

    write_trajectory(tmp_path / "films/train/trip")
    duplicate(tmp_path / "films/train", tmp_path / "films/val")

    for program, data, finding in [
        (resnet, photos, "48 of 48 validation images"),
        (maskrcnn, "coco", "4 of 4 validation images"),
        (dlrm, "clicks", "100 of 100 validation rows"),
        (video, "films", "10 of 10 validation frames"),
    ]:
        assert finding in program.refusal(f"--data={data}")
        said = program("prepare", f"--data={data}", "allow.overlapping_splits=true").stdout
        assert f"note: {finding}" in said


def test_a_few_duplicates_are_only_counted(resnet, photos):
    shutil.copy(photos / "train/red/1.png", photos / "val/red/copy.png")
    assert "note: 1 of 16 validation images" in resnet("prepare", f"--data={photos}").stdout


def test_a_day_that_is_missing_or_passed_over_is_refused(dlrm, tmp_path):
    for day in [0, 1, 3]:
        Clicks(100, day).write(tmp_path / f"data/day_{day}")
    assert "lacks day_2" in dlrm.refusal("--data=data")
    assert (
        "found day_0, day_1, day_3" in dlrm("prepare", "--data=data", "allow.odd_data=true").stdout
    )
    (tmp_path / "data/day_3").rename(tmp_path / "data/day_2.bz2")
    assert "day_2.bz2 is not read" in dlrm.refusal("--data=data")
    (tmp_path / "data/day_2.bz2").unlink()
    assert "lacks day_2" in dlrm.refusal("prepare", "--data=data", "--preset=terabyte")
    for day in range(2, 24):
        Clicks(10, day).write(tmp_path / f"late/day_{day}")
    assert "lacks day_0" in dlrm.refusal("--data=late")


def test_boxes_in_another_form_and_angles_in_degrees_are_refused(maskrcnn, video, tmp_path):
    def shrink(coco):
        for one in coco["annotations"]:
            one["bbox"] = [side / 100 for side in one["bbox"]]

    write_split(tmp_path / "coco", "train", 4)
    edit(write_split(tmp_path / "coco", "val", 4, seed=1), shrink)
    assert "far from their mask" in maskrcnn.refusal("--data=coco")

    poses = write_trajectory(tmp_path / "trip", frames=16)
    in_degrees = {"position": poses[:, :2].copy(), "yaw": 2.0 * np.arange(16)}
    (tmp_path / "trip/traj_data.pkl").write_bytes(pickle.dumps(in_degrees))
    assert "give its yaw in radians" in video.refusal("--data=trip")


def test_objects_without_masks_and_detections_of_unknown_categories_are_refused(maskrcnn, tmp_path):
    write_split(tmp_path / "coco", "train", 4)
    file = write_split(tmp_path / "coco", "val", 4, seed=1)
    first = json.loads(file.read_text())["annotations"][0]
    stray = {"image_id": first["image_id"], "category_id": 999, "bbox": first["bbox"], "score": 1}
    (tmp_path / "found.json").write_text(json.dumps([stray]))
    said = maskrcnn.refusal("eval", "--results=found.json", f"--annotations={file}")
    assert "most detections" in said
    edit(file, lambda coco: [one.pop("segmentation") for one in coco["annotations"][1:]])
    assert "have only a box" in maskrcnn.refusal("--data=coco")


def test_weights_from_real_data_are_not_scored_on_generated_data(maskrcnn, dlrm, video, tmp_path):
    write_split(tmp_path / "coco", "train", 8)
    write_split(tmp_path / "coco", "val", 2, seed=1)
    Clicks(600).write(tmp_path / "clicks/day_0")
    write_data_set(tmp_path / "films")
    for program, data in [(maskrcnn, "coco"), (dlrm, "clicks"), (video, "films")]:
        program(f"--out={data}-run", f"--data={data}", "--max_steps=1")
        program("export", f"--weights={data}-run", f"--out={data}.safetensors")
        assert "needs --data" in program.refusal("eval", f"--weights={data}.safetensors")
    dlrm("--out=generated", "--max_steps=1")
    dlrm("export", "--weights=generated")
    dlrm("eval", "--weights=model.safetensors")


def test_foreign_weights_are_not_scored_on_ids_that_we_numbered(dlrm, tmp_path):
    Clicks(600).write(tmp_path / "day_0")
    words = ["--data=day_0", "input.ids=renumbered"]
    dlrm("--out=run", *words, "--max_steps=1")
    dlrm("export", "--weights=run")
    strip_metadata(tmp_path / "model.safetensors")
    words += ["eval", "--weights=model.safetensors"]
    assert "do not say how their ids were numbered" in dlrm.refusal(*words)
    dlrm(*words, "allow.unfit_weights=true")


def test_foreign_weights_are_not_scored_on_some_of_their_categories(maskrcnn, tmp_path):
    write_split(tmp_path / "coco", "val", 2)
    maskrcnn("--out=run", "--max_steps=1")
    maskrcnn("export", "--weights=run")
    strip_metadata(tmp_path / "model.safetensors")
    said = maskrcnn.refusal("eval", "--weights=model.safetensors", "--data=coco")
    assert "do not name their 3 categories" in said


def test_weights_are_not_scored_on_another_input_than_they_were_trained_for(resnet):
    resnet("--out=run", "--max_steps=1")
    words = ["eval", "--weights=run", "input.mean=0,0,0"]
    assert "input.mean: [128, 128, 128] -> [0, 0, 0]" in resnet.refusal(*words)
    resnet(*words, "allow.unfit_weights=true")


def test_a_frozen_backbone_must_have_weights(maskrcnn, tmp_path):
    write_split(tmp_path / "coco", "train", 4)
    said = maskrcnn.refusal("--data=coco", "model.backbone.frozen_stages=1")
    assert "would stay random; give model.backbone_weights" in said


def test_what_train_takes_its_other_commands_take_too(resnet, photos, tmp_path):
    """The names are not UTF-8, and the data's folder holds more than its splits."""
    data = photos.rename(tmp_path / os.fsdecode(b"caf\xe9"))
    for split in ["train", "val"]:
        (data / split / "red").rename(data / split / os.fsdecode(b"ros\xe9"))
        (data / split / "blue").rename(data / split / "two\nlines")
    (data / "download.zip").write_bytes(b"PK")
    run = f"--out={data}/runs/first"
    resnet(run, f"--data={data}", *ONE_STEP)
    resnet(run, "--resume", "--max_steps=2")
    resnet("eval", f"--weights={data}/runs/first")
    printed = resnet("predict", f"--weights={data}/runs/first", f"--data={data}").stdout
    assert len(printed.splitlines()) == 63


def test_the_published_layout_of_trajectories_is_followed(video, tmp_path):
    def plan(data, *words):
        return json.loads(video("plan", f"--data={data}", *words).stdout)["data_sha256"]

    inside = plan(write_data_set(tmp_path / "inside"), "input.spacing=0.72")
    beside = write_data_set(tmp_path / "beside")
    (beside / "data").mkdir()
    (beside / "robot").rename(beside / "data/tartan")
    (beside / "data_splits/robot").rename(beside / "data_splits/tartan_drive")
    assert plan("beside/data") == plan("beside/data/tartan/") == inside
    assert plan("beside/data", "input.published_layout=false") != inside


def test_a_run_of_the_first_release_keeps_its_splits(video, tmp_path):
    data = write_data_set(tmp_path / "beside")
    video("--out=run", f"--data={data}/robot", "--max_steps=1", "input.published_layout=false")
    config = tmp_path / "run/config.textproto"
    config.write_text(config.read_text().replace("  published_layout: false\n", ""))
    assert video.summary("run", "--resume", "--max_steps=2")["resumed_from_step"] == 1
    config.write_text(config.read_text().replace("  published_layout: false\n", ""))
    assert "published_layout: true" in video("config", f"--preset={config}").stdout


def test_the_published_presets_have_their_margin(video, tmp_path):
    for size in ["s", "b", "l", "xl"]:
        assert "  margin: 64\n" in video("config", f"--preset=cdit_{size}").stdout
    write_data_set(tmp_path / "data")
    assert "lower input.margin from 64" in video.refusal("--data=data", "input.margin=64")
