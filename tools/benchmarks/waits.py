"""Times what users wait for besides training: start-up, `prepare` and evaluation.

Each workload runs a preset for small machines on its folder of the sample data, with no cache.
The peer for start-up is a Python that only imports PyTorch, before it has built any model.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from harness import folder

# The folder of the sample data, and the words that suit it.
JOBS = {
    "resnet": ("cifar10-jpeg", ["--preset=cifar10"]),
    "maskrcnn": ("coco-mini", ["--preset=small", "model.classes=81"]),
    "dlrm": ("criteo-kaggle", ["--preset=kaggle"]),
    "video": ("nav-trajectories", ["--preset=small"]),
    "llama": ("megatron", ["--preset=small"]),
}


def seconds_of(command: list[str]) -> float:
    start = time.monotonic()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - start


def time_once(program: list[str], data: Path, words: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        for archive in list(data.glob("*.tar.gz")):
            data = Path(scratch, "data")
            with tarfile.open(archive) as files:
                files.extractall(data, filter="data")
        on_data = [f"--data={data}", f"--cache={scratch}/cache"]
        times = {"prepare": seconds_of([*program, "prepare", *on_data, *words])}
        run = f"{scratch}/run"
        whole = seconds_of([*program, *on_data, *words, "--max_steps=1", f"--out={run}"])
        parts = json.loads(Path(run, "summary.json").read_text())["goodput"]["seconds"]
        times["start-up"] = parts["startup"]
        times["a run of one step"] = whole
        times["eval"] = seconds_of(
            [*program, "eval", *on_data, f"--weights={run}", f"--out={run}2"]
        )
        times["samples"] = json.loads(Path(f"{run}2/summary.json").read_text())["eval_samples"]
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trainmark")
    parser.add_argument("sample_data", type=folder)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    imports = [seconds_of([sys.executable, "-c", "import torch"]) for _ in range(options.rounds)]
    print(f"importing PyTorch: {statistics.median(imports):.2f} s")
    for name, (data, words) in JOBS.items():
        rounds = [
            time_once([options.trainmark, name], options.sample_data / data, words)
            for _ in range(options.rounds)
        ]
        medians = {part: statistics.median(one[part] for one in rounds) for part in rounds[0]}
        print(f"{name:9}", "  ".join(f"{part} {value:.5g}" for part, value in medians.items()))


if __name__ == "__main__":
    main()
