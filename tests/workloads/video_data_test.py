"""What the video workload makes of users' files."""

import pickle
import re
import shutil

import numpy as np
import pytest
from footage import ffmpeg, scene, write_data_set, write_trajectory, write_video
from PIL import Image


def prepared(video, data, *words):
    """The frames that the cache has of one source."""
    shutil.rmtree(video.folder / "cache", ignore_errors=True)
    video("prepare", f"--data={data}", "input.size=24", *words)
    [file] = (video.folder / "cache").rglob("*.rgb")
    return np.fromfile(file, np.uint8).reshape(-1, 24, 24, 3).astype(int)


def test_any_size_rate_and_rotation_give_the_same_frames(video, tmp_path):
    def film(rate, width=64, height=48):
        return [scene(i * 4 // rate / 20, width, height) for i in range(3 * rate)]

    expected = np.stack([Image.fromarray(one).resize((24, 24), Image.BILINEAR) for one in film(4)])
    write_video(tmp_path / "plain.mp4", film(4), 4)
    write_video(tmp_path / "-y $(x); é: 100%d.MKV", film(60, 321, 241), 60, "-c:v", "ffv1")
    wide = [np.pad(one, [(0, 0), (20, 20), (0, 0)]) for one in film(12)]
    write_video(tmp_path / "wide.avi", wide, 12, "-c:v", "ffv1")
    write_video(tmp_path / "squeezed.mov", film(4, 32), 4, "-aspect", "4:3")
    write_video(tmp_path / "lying.mp4", [np.rot90(one, -1) for one in film(4)], 4)
    ffmpeg("-display_rotation", 90, "-i", tmp_path / "lying.mp4", "-c", "copy", tmp_path / "up.mp4")
    (tmp_path / "lying.mp4").unlink()
    for file in [one for one in tmp_path.iterdir() if one.is_file()]:
        frames = prepared(video, file)
        assert frames.shape == expected.shape, file
        assert np.abs(frames - expected).mean() < 4, file


def test_a_trajectorys_frames_are_cut_and_scaled_as_by_pillow(video, tmp_path):
    (tmp_path / "trip").mkdir()
    images = [Image.fromarray(scene(i / 20, 100, 60)) for i in range(12)]
    for i, image in enumerate(images):
        image.save(tmp_path / f"trip/frame_{i + 1}.PNG")
    expected = [one.crop((10, 0, 90, 60)).resize((24, 24), Image.BILINEAR) for one in images]
    assert np.abs(prepared(video, "trip") - np.stack(expected)).max() <= 1


def test_every_form_of_poses_trains_the_same_weights(video, tmp_path):
    poses = write_trajectory(tmp_path / "trip", frames=16)
    position, yaw = poses[:, :2], poses[:, 2]

    def digest(name):
        return video.summary(name, "--seed=1", "--data=trip", "--max_steps=3")["weights_sha256"]

    expected = digest("plain")
    scalars = np.array([list(row) for row in position], object)
    nested = np.fromiter(yaw[:, None], object)
    forms = [
        (4, position.astype(object), nested),
        (2, scalars, yaw.astype(object)),
        (5, np.asfortranarray(position), yaw[:, None]),
        (3, position.tolist(), list(yaw)),
        (4, list(position), yaw.tolist()),
    ]
    for number, (protocol, *values) in enumerate(forms):
        data = dict(zip(["position", "yaw"], values, strict=True))
        (tmp_path / "trip/traj_data.pkl").write_bytes(pickle.dumps(data, protocol))
        assert digest(f"form {number}") == expected
    (tmp_path / "trip/traj_data.pkl").unlink()
    assert digest("without") != expected
    np.savetxt(tmp_path / "trip/poses.csv", poses, delimiter=",", header="x,y,yaw")
    assert digest("table") == expected


def test_short_and_unlisted_clips_are_reported(video, tmp_path):
    data = write_data_set(tmp_path / "data")
    write_trajectory(data / "robot/unlisted")
    (data / "robot/notes.docx").touch()
    said = video("prepare", "--data=data", "model.context_frames=10").stdout
    assert "2 clips for training are too short for a window of 11 frames" in said
    assert "1 clips are in neither split and left out, such as robot/unlisted" in said
    assert "notes.docx" in said and "10 training and 18 validation samples" in said
    assert "none has the 41 frames" in video.refusal("--data=data", "model.context_frames=40")


def test_folders_name_the_splits_at_any_depth(video, tmp_path):
    for name, frames in {"a/Training/x": 5, "b/train/x": 6, "a/valid/x": 8, "b/test/x": 9}.items():
        write_trajectory(tmp_path / "data" / name, frames)
    (tmp_path / "data/thumbnails").mkdir()
    for number in [12, 19]:
        Image.new("RGB", (8, 8)).save(tmp_path / f"data/thumbnails/IMG_{number}.jpg")
    said = video("prepare", "--data=data").stdout
    assert "9 training and 7 validation samples" in said and "such as b/test/x" in said
    video("--out=run", "--max_steps=1")
    words = ["eval", "--weights=run", "--data=data/b/test", "input.split=all"]
    assert video.summary("whole", *words)["eval_samples"] == 8


def test_a_changed_file_is_decoded_again(video, tmp_path):
    for frames, windows in {16: "11 training and 3", 24: "17 training and 5"}.items():
        write_video(tmp_path / "films/a.mp4", [scene(i / 20) for i in range(frames)], 4)
        assert windows in video("prepare", "--data=films").stdout
    video("prepare", "--data=films", "input.ffmpeg=/no/such/ffmpeg")
    assert "input.ffmpeg" in video.refusal("--data=films", "input.size=8", "input.ffmpeg=/no/such")


def test_a_video_of_which_nothing_decodes_is_named(video, tmp_path):
    file = tmp_path / "films/a.mp4"
    write_video(file, [scene(i / 20, 320, 240) for i in range(60)], 4)
    for contents in [file.read_bytes()[: file.stat().st_size // 2], b"", b"some text"]:
        file.write_bytes(contents)
        assert f"{file} is cut short, damaged or no video" in video.refusal("--data=films")


def test_mistakes_in_trajectories_are_named(video, tmp_path):
    data = write_data_set(tmp_path / "data")

    def refusal():
        return video.refusal("--data=data", "--out=run")

    trip = data / "robot/trip 0"
    (trip / "3.jpg").write_bytes(b"no image")
    assert "trip 0/3.jpg" in refusal()
    (trip / "8.jpg").unlink()
    assert "has 9 poses, for the 8 frames" in refusal()
    (trip / "traj_data.pkl").write_bytes(pickle.dumps({"position": [[0, 0]]}))
    assert "traj_data.pkl: it is no dict with the key 'yaw'" in refusal()
    (trip / "3.jpg").unlink()
    assert "4.jpg follows 2.jpg" in refusal()
    shutil.rmtree(trip)
    assert "lists robot/trip 0, and --data has no such" in refusal()
    (data / "data_splits/robot/train/traj_names.txt").write_text("trip 8\r\n")
    assert "and so does another split" in refusal()
    assert not (tmp_path / "run").exists()


def test_what_decodes_of_a_damaged_video_is_used(video, tmp_path):
    write_video(tmp_path / "whole.webm", [scene(i / 50) for i in range(200)], 20)
    whole = (tmp_path / "whole.webm").read_bytes()
    (tmp_path / "stopped.webm").write_bytes(whole[: len(whole) * 2 // 3])
    words = ["--data=stopped.webm", "--max_steps=1", "global_batch_size=2"]
    for _ in ["when it is decoded", "and from the cache"]:
        note = re.search(r"spans ([\d.]+) s, .* (\d+) frames decoded", video(*words).stdout)
        assert 100 < int(note[2]) < 200 and float(note[1]) == pytest.approx(
            int(note[2]) / 20, abs=0.25
        )
    assert "cut short" not in video("--data=whole.webm", *words[1:]).stdout
