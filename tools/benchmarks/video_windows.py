"""Real input for the video benchmark's peer: windows of trajectories, in pixels."""

import argparse
import pickle
from pathlib import Path

import cdit
import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torchvision.transforms.functional import pil_to_tensor

SPACING = 0.25  # Metres.
MAX_OFFSET = 64


def read(folder: Path, side: int) -> tuple[Tensor, Tensor]:
    """Returns a trajectory's frames, and x, y and yaw for each."""
    poses = pickle.loads((folder / "traj_data.pkl").read_bytes())
    # Some sets hold an array of its own for each frame's value.
    rows = [np.hstack(pose) for pose in zip(poses["position"], poses["yaw"], strict=True)]
    files = [folder / f"{i}.jpg" for i in range(len(rows))]
    frames = [pil_to_tensor(Image.open(file).convert("RGB").resize((side, side))) for file in files]
    return torch.stack(frames), torch.tensor(np.array(rows, np.float32))


def window(clip: tuple[Tensor, Tensor], context: int, goals: int) -> dict[str, Tensor]:
    frames, poses = clip
    now = int(torch.randint(context - 1, len(frames) - 1, ()))
    chosen = torch.randint(
        max(now - MAX_OFFSET, 0), min(now + MAX_OFFSET + 1, len(frames)), (goals,)
    )
    x, y, turn = (poses[chosen] - poses[now]).T
    move = torch.complex(x, y) * torch.exp(-1j * poses[now, 2]) / SPACING
    return {
        "context": frames[None, now + 1 - context : now + 1] / 127.5 - 1,
        "goals": frames[chosen] / 127.5 - 1,
        "noise": torch.randn(goals, *frames.shape[1:]),
        "timesteps": torch.randint(1000, (goals,)),
        "offsets": (chosen - now).float(),
        "actions": torch.stack([move.real, move.imag, turn], 1),
    }


def batches(
    sizes: cdit.Sizes, goals: int, arguments: argparse.Namespace
) -> list[dict[str, Tensor]]:
    clips = [read(file.parent, sizes.side) for file in arguments.data.rglob("traj_data.pkl")]
    clips = [clip for clip in clips if len(clip[0]) > sizes.frames]

    def draw() -> dict[str, Tensor]:
        numbers = torch.randint(len(clips), (arguments.batch,))
        rows = [window(clips[number], sizes.frames, goals) for number in numbers]
        return {key: torch.cat([row[key] for row in rows]).to(arguments.device) for key in rows[0]}

    return [draw() for _ in range(arguments.warmup + arguments.steps)]
