"""Times Trainmark's ResNet-50 against PyTorch's on the CPU, or with --images their loaders.

The contestants take turns, each in a fresh process, so that a drift in the machine's speed falls
on all alike. Run it on a quiet machine.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Result = dict[str, Any]

# glibc keeps what is freed, in huge pages, so that the peer has no page faults in a step either.
TUNED_ALLOCATOR = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**40),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


def run_trainmark(arguments: argparse.Namespace) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            arguments.binary,
            "bench",
            "--preset=torchvision",
            "--device=cpu",
            f"--out={scratch}/run",
            f"--cache={scratch}/cache",
            f"global_batch_size={arguments.batch}",
            f"precision={arguments.precision}",
            f"threads={arguments.threads}",
            f"loader.threads={arguments.threads}",
            f"bench.warmup_steps={arguments.warmup}",
            f"bench.steps={arguments.steps}",
        ]
        if arguments.images:
            Path(scratch, "train").symlink_to(arguments.images)
            command += [f"--data={scratch}", "bench.input_only=true"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        summary: Result = json.loads(Path(scratch, "run/summary.json").read_text())
        return summary


def run_peer(variant: str, precision: str, arguments: argparse.Namespace) -> Result:
    command = [sys.executable, str(Path(__file__).with_name("resnet_peer.py")), variant]
    command += [f"--precision={precision}"]
    for name in ["images", "batch", "threads", "warmup", "steps"]:
        if getattr(arguments, name) is not None:
            command.append(f"--{name}={getattr(arguments, name)}")
    # torch.compile needs the C++ compiler that is installed beside this Python.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    output = subprocess.check_output(command, env=os.environ | TUNED_ALLOCATOR | {"PATH": path})
    result: Result = json.loads(output.splitlines()[-1])
    return result


def report(results: dict[str, list[Result]], with_memory: bool) -> None:
    speeds = {name: [run["samples_per_second"] for run in runs] for name, runs in results.items()}
    # The least of the rounds leaves out what torch.compile takes while it fills its cache.
    memory = {name: min(run["peak_resident_bytes"] for run in results[name]) for name in results}
    for name, rounds in speeds.items():
        line = f"{name:10} {statistics.median(rounds):9.2f} images/s"
        line += f"  ({min(rounds):.2f} to {max(rounds):.2f})"
        print(line + (f"  {memory[name] / 2**20:.0f} MiB" if with_memory else ""))
    peers = [name for name in results if name != "trainmark"]
    best = max(peers, key=lambda name: statistics.median(speeds[name]))
    ratio = statistics.median(speeds["trainmark"]) / statistics.median(speeds[best])
    print(f"speed: {ratio:.2f}x that of the fastest peer, {best}")
    if with_memory:
        least = min(peers, key=lambda name: memory[name])
        print(f"memory: {memory['trainmark'] / memory[least]:.2f}x that of the leanest, {least}")


def parse_arguments() -> argparse.Namespace:
    typed_in = Path(os.environ.get("BUILD_WORKING_DIRECTORY", Path.cwd()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="Trainmark's resnet program")
    parser.add_argument("--images", type=typed_in.joinpath, help="a folder of class folders")
    parser.add_argument("--precision", choices=["auto", "fp32", "bf16"], default="auto")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--warmup", type=int, default=2)
    parser.add_argument("--steps", type=int, help="default: 5, or 200 with --images")
    arguments = parser.parse_args()
    arguments.steps = arguments.steps or (200 if arguments.images else 5)
    return arguments


def main() -> None:
    arguments = parse_arguments()
    variants = ["pillow", "tensor"] if arguments.images else ["eager", "compile"]
    results: dict[str, list[Result]] = {name: [] for name in ["trainmark", *variants]}
    for number in range(arguments.rounds):
        print(f"round {number + 1} of {arguments.rounds}", file=sys.stderr)
        ours = run_trainmark(arguments)
        results["trainmark"].append(ours)
        for variant in variants:
            results[variant].append(run_peer(variant, ours["precision"], arguments))
    work = "loading" if arguments.images else f"training in {ours['precision']}"
    print(f"ResNet-50 {work}, batch {arguments.batch}")
    print(f"{arguments.threads} threads of {ours['device_name']}")
    print(f"PyTorch {results[variants[0]][0]['version']}")
    report(results, with_memory=not arguments.images)


if __name__ == "__main__":
    main()
