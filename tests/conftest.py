"""Runs the real program in a scratch folder, as a user would."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from hosts import Host
from launchers import hosts, launcher, slurm  # noqa: F401
from PIL import Image
from processes import end_group, free_port


class Program:
    def __init__(self, binary, folder):
        self.binary = Path(binary).absolute()
        self.folder = folder
        self.environment = os.environ | {"TRAINMARK_CACHE": str(folder / "cache")}
        self.environment.pop("BUILD_WORKING_DIRECTORY", None)
        self.started = []

    def start(self, *words, under=(), variables=None):
        """`under` is a launcher's command."""
        process = subprocess.Popen(
            [*map(str, [*under, self.binary, *words])],
            cwd=self.folder,
            env=self.environment | (variables or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        )
        self.started.append(process)
        return process

    def start_ranks(self, words_by_rank, under_by_rank=None, variables=None, port=None):
        """Starts ranks that have nothing but torchrun's variables. One with None stays away."""
        shared = {"WORLD_SIZE": str(len(words_by_rank)), "MASTER_ADDR": "127.0.0.1"}
        shared |= {"MASTER_PORT": str(port or free_port())} | (variables or {})
        return [
            self.start(
                *words,
                under=under_by_rank[rank] if under_by_rank else (),
                variables=shared | {"RANK": str(rank)},
            )
            for rank, words in enumerate(words_by_rank)
            if words is not None
        ]

    def __call__(self, *words, code=0):
        process = self.start(*words)
        stdout, stderr = process.communicate()
        assert process.returncode == code, stdout + stderr
        return subprocess.CompletedProcess(words, code, stdout, stderr)

    def summary(self, out, *words, code=0):
        """Runs into the folder `out`, and returns its summary."""
        self(f"--out={out}", *words, code=code)
        return json.loads((self.folder / str(out) / "summary.json").read_text())

    def metrics(self, out):
        """Returns the lines of a run's metrics.jsonl, which must be strict JSON."""
        lines = (self.folder / str(out) / "metrics.jsonl").read_text().splitlines()
        assert all(line.startswith("DLLL ") for line in lines)
        return [json.loads(line[5:], parse_constant=pytest.fail) for line in lines]

    def refusal(self, *words):
        """Returns the one message with which bad input is refused."""
        stderr = self(*words, code=2).stderr
        assert stderr.startswith("error: ") and stderr.count("error: ") == 1, stderr
        return stderr


def program(variable, folder):
    under_test = Program(os.environ[variable], folder)
    yield under_test
    for process in under_test.started:
        end_group(process)


@pytest.fixture
def resnet(tmp_path):
    yield from program("RESNET", tmp_path)


@pytest.fixture
def dlrm(tmp_path):
    yield from program("DLRM", tmp_path)


@pytest.fixture
def llama(tmp_path):
    yield from program("LLAMA", tmp_path)


@pytest.fixture
def maskrcnn(tmp_path):
    yield from program("MASKRCNN", tmp_path)


@pytest.fixture
def video(tmp_path):
    yield from program("VIDEO", tmp_path)


@pytest.fixture
def toy(tmp_path):
    """The workload of tests/toy, with `tmp` for its temporary files."""
    (tmp_path / "tmp").mkdir()
    for under_test in program("TOY", tmp_path):
        under_test.environment["TMPDIR"] = str(tmp_path / "tmp")
        yield under_test


@pytest.fixture
def trainmark(tmp_path):
    yield from program("TRAINMARK", tmp_path)


@pytest.fixture
def machine(tmp_path):
    """A host named gpu03, with no network beyond itself."""
    if not shutil.which("ip") or subprocess.run(["unshare", "--net", "--mount", "true"]).returncode:
        pytest.skip("making a host takes root and iproute2")
    host = Host("gpu03", tmp_path)
    yield host
    host.close()


@pytest.fixture
def fake_driver():
    """The environment in which tests/fake_driver.cc is the machine's driver."""
    return {"LD_LIBRARY_PATH": str(Path(os.environ["FAKE_DRIVER"]).absolute().parent)}


@pytest.fixture
def brief():
    """Arguments for a run of 20 steps, 5 to an epoch, that does not stop early."""
    return [
        "--seed=1",
        "input.size=16",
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
