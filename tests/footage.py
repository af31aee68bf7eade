"""Made-up videos and trajectories, in the forms that users bring."""

import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

FFMPEG = Path(os.environ["FFMPEG"]).absolute()


def ffmpeg(*words, frames=b""):
    command = [FFMPEG, "-loglevel", "error", "-y", *map(str, words)]
    return subprocess.run(command, input=frames, stdout=subprocess.PIPE, check=True).stdout


def scene(shift, width=64, height=48, seed=0):
    """Smooth bands of colour, moved to the left by a share of the frame."""
    y, x = np.mgrid[:height, :width]
    y, x = (y + 0.5) / height, (x + 0.5) / width + shift
    waves = [np.sin(5 * x + seed), np.sin(4 * y + 3 * x), np.sin(6 * y + seed)]
    return (128 + 100 * np.stack(waves, 2)).astype(np.uint8)


def write_video(path, frames, rate, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    height, width, _ = frames[0].shape
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{width}x{height}", "-r", rate]
    ffmpeg(*source, "-i", "-", *options, f"file:{path}", frames=np.stack(frames).tobytes())


def read_video(path, width, height):
    pixels = ffmpeg("-i", f"file:{path}", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    return np.frombuffer(pixels, np.uint8).reshape(-1, height, width, 3)


def write_trajectory(folder, frames=10, seed=0):
    """Returns its poses, which it has pickled."""
    folder.mkdir(parents=True)
    poses = np.random.default_rng(seed).normal(0, 0.3, (frames, 3)).cumsum(0) + [4e6, 0, 0]
    for i, pose in enumerate(poses):
        Image.fromarray(scene(pose[1] / 5, seed=seed)).save(folder / f"{i}.jpg")
    data = {"position": poses[:, :2].copy(), "yaw": poses[:, 2].copy()}
    (folder / "traj_data.pkl").write_bytes(pickle.dumps(data, 4))
    return poses


def write_data_set(root, training=6, validation=3):
    """One set named `robot`, with split lists."""
    names = [f"trip {i}" for i in range(training + validation)]
    for i, name in enumerate(names):
        write_trajectory(root / "robot" / name, frames=9 + i, seed=i)
    for split, some in {"train": names[:training], "test": names[training:]}.items():
        folder = root / "data_splits/robot" / split
        folder.mkdir(parents=True)
        (folder / "traj_names.txt").write_text("\n".join(some) + "\n")
    return root
