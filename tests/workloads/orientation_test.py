"""Photographs are seen as a viewer shows them, whichever way the camera was held."""

import json
import os
import shutil

import numpy as np
import pytest
from footage import scene
from PIL import Image, ImageOps
from scenes import write_split

# What a camera stores for an upright picture under each tag.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def save_tagged(image, path, tag, order="<"):
    exif = Image.Exif()
    exif.endian = order
    exif[0x0112] = tag
    image.save(path, exif=exif)


def turn_all(folder):
    """Tags each image, and leaves what Pillow then shows as a PNG of that name in `upright`."""
    for i, path in enumerate(sorted([*folder.rglob("*.jpg"), *folder.rglob("*.png")])):
        tag = 2 + i % 7
        save_tagged(Image.open(path).transpose(STORED[tag]), path, tag, "<>"[i // 7 % 2])
    upright = shutil.copytree(folder, folder.with_name("upright"))
    for path in [*upright.rglob("*.jpg"), *upright.rglob("*.png")]:
        ImageOps.exif_transpose(Image.open(path)).save(path, format="png")
    return upright


@pytest.mark.parametrize("words", [[], ["fast_paths.emulate_gpu=true", "kernels=all"]])
def test_resnet_trains_and_predicts_on_the_upright_pixels(resnet, photos, words):
    words = [*words, "--seed=1", "--max_steps=4", "global_batch_size=12"]
    digests, predictions = set(), set()
    for data in [photos, turn_all(photos)]:
        crops = "input.augmentation=random_crop"
        digests.add(
            resnet.summary(f"{data}-run", f"--data={data}", crops, *words)["weights_sha256"]
        )
        printed = resnet("predict", f"--weights={data}-run", f"--data={data}/val").stdout
        predictions.add(printed.replace(json.dumps(str(data))[1:-1], ""))
    assert len(digests) == len(predictions) == 1


def test_a_run_of_the_first_release_resumes_on_the_stored_pixels(resnet, photos, tmp_path):
    turn_all(photos)
    words = [f"--data={photos}", "--seed=1", "global_batch_size=12", "exif_orientation=false"]
    straight = resnet.summary("straight", *words, "--max_steps=4")["weights_sha256"]
    resnet("--out=run", *words, "--max_steps=2")
    config = tmp_path / "run/config.textproto"
    config.write_text(config.read_text().replace("exif_orientation: false\n", ""))
    assert resnet.summary("run", "--resume", "--max_steps=4")["weights_sha256"] == straight
    assert "exif_orientation: true" in resnet("config", "--weights=run").stdout


def test_only_a_closed_run_on_the_benchmarks_data_ignores_the_tag(resnet, tmp_path):
    """The classes differ only in which way up they are."""
    white_top = Image.new("L", (8, 8))
    white_top.paste(255, (0, 0, 8, 4))
    for name, image in {"down": white_top.rotate(180), "up": white_top}.items():
        for split, quality in {"train": 90, "val": 80}.items():
            (tmp_path / "plain" / split / name).mkdir(parents=True)
            image.save(tmp_path / "plain" / split / name / "0.jpg", quality=quality)
    words = ["--seed=1", "input.size=8", "input.augmentation=none", "global_batch_size=2"]
    words += ["schedule.epochs=60", "evaluation.every_epochs=60", "target.enabled=false"]
    assert resnet.summary("run", "--data=plain", *words)["metrics"]["top1"] == 1

    (tmp_path / "tagged/val/up").mkdir(parents=True)
    save_tagged(white_top.rotate(180), tmp_path / "one.jpg", 3)
    for i in range(50_000):
        os.link(tmp_path / "one.jpg", tmp_path / f"tagged/val/up/{i}.jpg")

    def top1(division):
        words = ["eval", "--weights=run", "--data=tagged", "evaluation.samples_per_rank=1000"]
        return resnet.summary(division, *words, f"submission.division={division}")["metrics"][
            "top1"
        ]

    assert (top1("open"), top1("closed")) == (1, 0)
    printed = resnet("predict", "--weights=run", "--data=one.jpg", "submission.division=closed")
    assert json.loads(printed.stdout)["label"] == "up"


def test_maskrcnn_takes_the_pixels_that_fit_the_annotated_size(maskrcnn, tmp_path):
    data = tmp_path / "data"
    write_split(data, "train", 14)
    write_split(data, "val", 2, seed=1)

    def digest(name):
        words = [f"--data={tmp_path / name}", "--seed=1", "--max_steps=3"]
        return maskrcnn.summary(f"run-{name}", *words)["weights_sha256"]

    upright = turn_all(data)
    # A tool that ignored the tag has annotated the stored pixels of this one.
    save_tagged(Image.open(upright / "train/1.png"), data / "train/1.png", 6)
    assert digest("data") == digest("upright")
    Image.new("RGB", (7, 9)).save(data / "train/1.png")
    assert "annotations say" in maskrcnn.refusal("--data=data")


def test_a_trajectorys_frames_are_turned_too(video, tmp_path):
    (tmp_path / "data/trip").mkdir(parents=True)
    for i in range(12):
        Image.fromarray(scene(i / 20)).save(tmp_path / f"data/trip/{i}.jpg")
    turn_all(tmp_path / "data")
    for data in ["data", "upright"]:
        video("prepare", f"--data={data}")
    turned, upright = (np.fromfile(file, np.uint8) for file in tmp_path.rglob("*.rgb"))
    np.testing.assert_array_equal(turned, upright)
