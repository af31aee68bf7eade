"""Measures what the trainer's own work costs: logging, memory over a long run, and saving.

A hundredth of a step is less than the noise between two runs of it. So logging is timed on the toy
workload, whose step is next to nothing else, and set against a step of cifar10. Run it on a quiet
machine. The exit code is 1 if logging costs 1% or memory grows.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MIB = 2**20
ONE_EVALUATION = ["target.enabled=false", "evaluation.every_steps=1000000"]
SILENT = ["logging.every_steps=1000000", "logging.tensorboard=false"]


@dataclass
class Run:
    summary: dict[str, Any]
    intervals: list[dict[str, Any]]
    processor_seconds: float


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def train(program: str, *words: str) -> Run:
    with tempfile.TemporaryDirectory() as scratch, open(f"{scratch}/console", "w") as console:
        run = Path(scratch, "run")
        before = processor_seconds()
        subprocess.run([program, f"--out={run}", "--seed=1", *words], stdout=console, check=True)
        used = processor_seconds() - before
        lines = [json.loads(line[5:]) for line in (run / "metrics.jsonl").read_text().splitlines()]
        return Run(
            json.loads((run / "summary.json").read_text()),
            [line for line in lines if "train.peak_memory" in line.get("data", {})],
            used,
        )


def spread(values: list[float], scale: float) -> str:
    scaled = [scale * value for value in values]
    return f"{statistics.median(scaled):.3g} ({min(scaled):.3g} to {max(scaled):.3g})"


def logging_is_cheap(resnet: str, toy: str, rounds: int) -> bool:
    def cifar10(*words: str) -> float:
        data = ["generated.training_samples=20000", "generated.validation_samples=10"]
        run = train(resnet, "--preset=cifar10", "--max_steps=200", *data, *ONE_EVALUATION, *words)
        return float(run.summary["seconds"] / run.summary["steps"])

    # Processor time, so that the thread that writes the logs counts too.
    def toy_step(interval: int) -> float:
        words = ["samples=1000000", f"logging.every_steps={interval}", *ONE_EVALUATION]
        short, long = (train(toy, *words, f"schedule.steps={steps}") for steps in [1, 20001])
        return (long.processor_seconds - short.processor_seconds) / 20000

    steps, ratios, reports, wholes = [], [], [], []
    for _ in range(rounds):
        steps.append(cifar10())
        ratios.append(steps[-1] / cifar10(*SILENT))
        wholes.append(toy_step(100))
        reports.append(toy_step(1) - wholes[-1])
    step = statistics.median(steps)
    print(f"a step of cifar10: {spread(steps, 1e3)} ms")
    print(f"  with its logs, over one without: {spread(ratios, 1)}")
    print(f"one report to all logs: {spread(reports, 1e6)} us")
    print(f"  at cifar10's interval of 100 steps: {spread(reports, 1 / step)} % of a step")
    print(f"  at every step: {spread(reports, 100 / step)} %")
    print(f"a whole toy step at that interval, as a bound: {spread(wholes, 100 / step)} %")
    return statistics.median(wholes) < step / 100


def memory_is_flat(toy: str, ranks: int) -> bool:
    words = ["schedule.steps=100000", "samples=12000", "logging.every_steps=1", f"--nproc={ranks}"]
    # Reports wait in memory to be written. Two seconds of them take tens of MiB here, and more
    # whenever the machine speeds up, which would pass for a leak or hide one.
    words += ["logging.flush_seconds=0.02"]
    run = train(toy, *words, "checkpoint.keep_latest=2", "scoring_seconds=0.01")
    peaks = {line["step"][1]: line["data"]["train.peak_memory"] / MIB for line in run.intervals}
    shown = ", ".join(f"{peaks[step]:.1f}" for step in [25_000, 50_000, 75_000, 100_000])
    print(f"peak MiB after each quarter of 100,000 steps on {ranks} ranks: {shown}")
    # A leak of one small allocation in each step would come to more.
    return bool(peaks[100_000] - peaks[50_000] < 1.5)


def time_saves(resnet: str) -> None:
    words = ["--preset=torchvision", "global_batch_size=8", "--max_steps=22", *ONE_EVALUATION]
    words += ["generated.training_samples=1000", "generated.validation_samples=1"]
    words += ["schedule.peak_learning_rate=0.001", "checkpoint.every_steps=3"]
    for background in ["true", "false"]:
        run = train(
            resnet, *words, "checkpoint.keep_latest=1", f"checkpoint.background={background}"
        )
        stall = 1000 * run.summary["save_stall_seconds"] / 7
        print(f"a save of ResNet-50 with background={background} stalls training {stall:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("resnet")
    parser.add_argument("toy")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    passed = [logging_is_cheap(arguments.resnet, arguments.toy, arguments.rounds)]
    passed += [memory_is_flat(arguments.toy, ranks) for ranks in [1, 2]]
    time_saves(arguments.resnet)
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
