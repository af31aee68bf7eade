"""Runs the real program in a scratch folder, as a user would."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


class Program:
    def __init__(self, binary, folder):
        self.binary = Path(binary).absolute()
        self.folder = folder
        self.environment = os.environ | {"TRAINMARK_CACHE": str(folder / "cache")}
        self.environment.pop("BUILD_WORKING_DIRECTORY", None)

    def start(self, *words):
        return subprocess.Popen(
            [self.binary, *map(str, words)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *words, code=0):
        process = self.start(*words)
        stdout, stderr = process.communicate()
        assert process.returncode == code, stdout + stderr
        return subprocess.CompletedProcess(words, code, stdout, stderr)

    def summary(self, out, *words, code=0):
        """Runs into the folder `out`, and returns its summary."""
        self(f"--out={out}", *words, code=code)
        return json.loads((self.folder / out / "summary.json").read_text())

    def refusal(self, *words):
        """Returns the one message with which bad input is refused."""
        stderr = self(*words, code=2).stderr
        assert stderr.startswith("error: ") and stderr.count("error: ") == 1, stderr
        return stderr


@pytest.fixture
def resnet(tmp_path):
    return Program(os.environ["RESNET"], tmp_path)


@pytest.fixture
def trainmark(tmp_path):
    return Program(os.environ["TRAINMARK"], tmp_path)


@pytest.fixture
def fake_driver():
    """The environment in which tests/fake_driver.cc is the machine's driver."""
    return {"LD_LIBRARY_PATH": str(Path(os.environ["FAKE_DRIVER"]).absolute().parent)}


@pytest.fixture
def brief():
    """Arguments for a run of 20 steps, 5 to an epoch, that does not stop early."""
    return [
        "--seed=1",
        "generated.training_samples=230",
        "generated.validation_samples=101",
        "schedule.epochs=4",
        "target.enabled=false",
    ]


@pytest.fixture
def photos(tmp_path):
    """A data set of reddish, greenish and bluish JPEGs and PNGs of many sizes."""
    random = np.random.default_rng(0)
    root = tmp_path / "my photós"
    for split, count in {"train": 16, "val": 5}.items():
        for channel, name in enumerate(["red", "green", "blue"]):
            (root / split / name).mkdir(parents=True)
            for i in range(count):
                pixels = random.integers(128, size=(*random.integers(24, 80, 2), 3), dtype=np.uint8)
                pixels[..., channel] += 120
                Image.fromarray(pixels).save(root / split / name / f"{i}.{['jpg', 'png'][i % 2]}")
    return root


@pytest.fixture
def sample_data():
    if not os.environ.get("TRAINMARK_SAMPLE_DATA"):
        pytest.skip("TRAINMARK_SAMPLE_DATA is not set")
    return Path(os.environ["TRAINMARK_SAMPLE_DATA"])
