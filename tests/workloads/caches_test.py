"""The cache is verified as it is read, and follows the contents of the user's files."""

import hashlib
import os
import re
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from clicks import Clicks
from footage import scene, write_trajectory, write_video
from PIL import Image
from processes import ENDLESS, ranks_in_training
from scenes import edit, write_split

STORED = Path(__file__).parents[1] / "stored"


def rewrite(file, contents):
    """Changes a file, and keeps its size and modification time."""
    before = file.stat()
    assert len(contents) == before.st_size and contents != file.read_bytes()
    file.write_bytes(contents)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def zero(file, offset, count=64):
    contents = bytearray(file.read_bytes())
    contents[offset : offset + count] = bytes(count)
    rewrite(file, contents)


def prepared_folder(dlrm, *words):
    return Path(re.search("prepared data (.*)", dlrm("prepare", *words).stdout)[1])


@pytest.mark.parametrize("known", [True, False])
def test_zeroed_criteo_rows_are_refused(dlrm, tmp_path, known):
    Clicks(3000).write(tmp_path / "day_0")
    dlrm("--out=run", "--data=day_0", "--max_steps=1")
    zero(prepared_folder(dlrm, "--data=day_0") / "rows.bin", 2900 * 160)
    if not known:
        shutil.rmtree(tmp_path / "cache/data/criteo-checksums-v1")
    assert "rows.bin" in dlrm.refusal("eval", "--weights=run")
    assert "rows.bin" in dlrm.refusal("--out=run", "--resume")


def test_a_damaged_vocabulary_is_refused(dlrm, tmp_path):
    Clicks(600).write(tmp_path / "day_0")
    words = ["--data=day_0", "input.ids=renumbered"]
    dlrm("--out=run", *words, "--max_steps=1")
    zero(prepared_folder(dlrm, *words) / "vocabulary-03.bin", 8)
    assert "vocabulary" in dlrm("predict", "--weights=run", "--data=day_0", code=2).stderr


def test_criteo_text_is_prepared_again_only_if_its_contents_change(dlrm, tmp_path):
    text = Clicks(600).write(tmp_path / "day_0")
    first = prepared_folder(dlrm, "--data=day_0")
    text.touch()
    assert prepared_folder(dlrm, "--data=day_0") == first
    rewrite(text, text.read_bytes().replace(b"\t12\t", b"\t13\t", 1))
    assert prepared_folder(dlrm, "--data=day_0") != first


def test_a_criteo_cache_of_the_first_release_is_used_unless_its_source_has_changed(dlrm, tmp_path):
    def key(text):
        return hashlib.sha256(text.encode()).hexdigest()[:24]

    text = Clicks(600).write(tmp_path / "day_0")
    # That release named the folder by the C++ library's clock, which counts from the year 2174.
    stamp = key(f"{text}\n1 {text.stat().st_size} {text.stat().st_mtime_ns - 6437664000 * 10**9}")
    former = tmp_path / "cache/data/criteo-v1" / key(f"1 0 {stamp}")
    shutil.copytree(STORED / "criteo-v1", former, copy_function=shutil.copyfile)
    words = ["--data=day_0", "input.ids=renumbered"]
    assert prepared_folder(dlrm, *words) == prepared_folder(dlrm, *words) == former
    rewrite(text, text.read_bytes().replace(b"\t12\t", b"\t13\t", 1))
    assert prepared_folder(dlrm, *words) != former


def test_rows_are_shuffled_on_the_disk_and_checked_there(dlrm, tmp_path):
    clicks = Clicks(3000)
    clicks.counts[:, 0] = np.arange(3000)
    clicks.write(tmp_path / "day_0")
    for preset in ["terabyte", "dcnv2"]:
        dlrm("prepare", "--data=day_0", f"--preset={preset}")
    for shuffled in tmp_path.glob("cache/data/criteo-shuffled-v1/*/rows.bin"):
        order = np.fromfile(shuffled, "<f4").reshape(-1, 40)[:, 1]
        assert sorted(order) == list(range(2700)) and abs(np.diff(order)).mean() > 800
    dlrm("prepare", "--data=day_0", "input.order=shuffled_batches")
    files = list(tmp_path.glob("cache/data/criteo-shuffled-v1/*/rows.bin"))
    assert len(files) == 2
    for shuffled in files:
        zero(shuffled, 1000)
    said = dlrm.refusal("--data=day_0", "input.order=shuffled_batches", "target.enabled=false")
    assert "criteo-shuffled-v1" in said and "is damaged" in said
    assert "is damaged" in dlrm.refusal("prepare", "--data=day_0", "input.order=shuffled_batches")


def test_arrays_are_checked_once_and_a_change_in_any_row_stops_a_resume(dlrm, tmp_path):
    clicks = Clicks(3000)
    clicks.write_arrays(tmp_path / "data", "day_0")
    dlrm("--out=run", "--data=data", "--max_steps=1")
    [survey] = tmp_path.glob("cache/data/criteo-surveys-v1/" + "?" * 24)
    made = survey.stat().st_mtime_ns
    dlrm("prepare", "--data=data")
    assert survey.stat().st_mtime_ns == made
    clicks.counts[1, 1] += 1
    clicks.write_arrays(tmp_path / "data", "day_0")
    assert "other samples" in dlrm.refusal("--out=run", "--resume")


def test_other_pixels_or_masks_stop_a_resume(resnet, maskrcnn, video, photos, tmp_path):
    def paint(file, shade):
        Image.new("RGB", (64, 48), (shade, 0, 0)).save(file, format="png", compress_level=0)
        return file.read_bytes()

    def swap_corners(coco):
        coco["annotations"][0]["segmentation"][0][0] += 1

    write_trajectory(tmp_path / "trip", frames=16)
    for program, data, file in [
        (resnet, photos, photos / "train/red/1.png"),
        (video, "trip", tmp_path / "trip/3.jpg"),
    ]:
        other = paint(file, 200)
        paint(file, 100)
        program(f"--out={data}-run", f"--data={data}", "--max_steps=1", "global_batch_size=8")
        rewrite(file, other)
        assert "other samples" in program.refusal(f"--out={data}-run", "--resume")

    annotations = write_split(tmp_path / "coco", "train", 8)
    write_split(tmp_path / "coco", "val", 2, seed=1)
    maskrcnn("--out=run", "--data=coco", "--max_steps=1")
    edit(annotations, swap_corners)
    assert "other samples" in maskrcnn.refusal("--out=run", "--resume")


def test_an_image_that_broke_and_kept_its_size_and_time_is_named(resnet, photos):
    resnet("prepare", f"--data={photos}")
    zero(photos / "train/red/1.png", 60)
    assert "1.png: broken PNG" in resnet.refusal("prepare", f"--data={photos}")


def test_one_rank_looks_at_the_images_for_all(resnet, photos, tmp_path):
    resnet(f"--data={photos}", "--nproc=2", "--max_steps=1", "global_batch_size=12")
    assert len(list(tmp_path.glob("cache/data/shared-by-ranks/" + "?" * 24))) == 2
    # What they shared holds for that job alone.
    zero(photos / "train/red/1.png", 60)
    assert "1.png: broken PNG" in resnet.refusal(f"--data={photos}", "--nproc=2")


def test_frames_that_are_cut_short_are_made_again_and_zeroed_ones_refused(video, tmp_path):
    write_video(tmp_path / "films/a.mp4", [scene(i / 20) for i in range(24)], 4)
    video("prepare", "--data=films")
    [frames] = tmp_path.rglob("*.rgb")
    whole = frames.read_bytes()
    os.truncate(frames, len(whole) // 2)
    assert "17 training and 5 validation" in video("prepare", "--data=films").stdout
    assert frames.read_bytes() == whole

    (tmp_path / "films/a.mp4").touch()
    video("prepare", "--data=films", "input.ffmpeg=/no/such/ffmpeg")
    zero(frames, len(whole) - 100)
    assert f"{frames} is damaged" in video.refusal("--data=films", "--max_steps=1")
    video("prepare", "--data=films")
    assert frames.read_bytes() == whole


def test_a_file_system_without_flock_still_keeps_processes_apart(toy, resnet, photos, tmp_path):
    for program in [toy, resnet]:
        program.environment["LD_PRELOAD"] = str(Path(os.environ["NO_FLOCK"]).absolute())
    resnet(f"--data={photos}", "--nproc=2", "--max_steps=1", "global_batch_size=12")

    process = toy.start(*ENDLESS)
    ranks_in_training(tmp_path / "run", process)
    assert "another process" in toy.refusal("--out=run", "--resume")
    process.kill()
    process.communicate()
    toy("--out=run", "--resume", "--max_steps=1")

    # A holder on another host is gone once it has stopped touching the file.
    lease = tmp_path / "run/.lock.held"
    lease.write_text("gpu07 1 1")
    assert "another process" in toy.refusal("--out=run", "--resume")
    os.utime(lease, (time.time() - 100,) * 2)
    toy("--out=run", "--resume", "--max_steps=1")
    assert not lease.exists()
