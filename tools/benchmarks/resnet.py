"""Times Trainmark's ResNet-50 against PyTorch's on one device, or with --images their loaders.

The contestants take turns, each in a fresh process, so that a drift in the machine's speed falls
on all alike. Run it on a quiet machine.
"""

import argparse
import ctypes
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Result = dict[str, Any]

PEER = str(Path(__file__).with_name("resnet_peer.py"))

# glibc keeps what is freed, in huge pages, so that the peer has no page faults in a step either.
TUNED_ALLOCATOR = {
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**40),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


def die_with_parent() -> None:
    pr_set_pdeathsig = 1
    ctypes.CDLL(None).prctl(pr_set_pdeathsig, int(signal.SIGKILL))


def output_of(command: list[str], environment: dict[str, str] | None = None) -> bytes:
    # A contestant that outlived this script would slow the next one down.
    process = subprocess.run(
        command, env=environment, stdout=subprocess.PIPE, preexec_fn=die_with_parent
    )
    if process.returncode != 0:
        # With an exit code, it has said why.
        sys.exit(1 if process.returncode > 0 else f"{command[0]}: signal {-process.returncode}")
    return process.stdout


def run_trainmark(overrides: list[str], arguments: argparse.Namespace) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            arguments.binary,
            "bench",
            "--preset=torchvision",
            f"--device={arguments.device}",
            *overrides,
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
        output_of(command)
        summary: Result = json.loads(Path(scratch, "run/summary.json").read_text())
        return summary


def run_peer(variant: str, arguments: argparse.Namespace) -> Result:
    command = [sys.executable, PEER, variant]
    for name in ["device", "precision", "images", "batch", "threads", "warmup", "steps"]:
        if getattr(arguments, name) is not None:
            command.append(f"--{name}={getattr(arguments, name)}")
    # torch.compile needs the C++ compiler that is installed beside this Python.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    output = output_of(command, os.environ | TUNED_ALLOCATOR | {"PATH": path})
    result: Result = json.loads(output.splitlines()[-1])
    return result


def contestants(arguments: argparse.Namespace) -> list[str]:
    if arguments.device == "cpu":
        return ["trainmark", *(["pillow", "tensor"] if arguments.images else ["eager", "compile"])]
    # Leaving out one fast path at a time shows what each gains, even if another fails.
    paths = (
        ["nvjpeg", "prefetch"]
        if arguments.images
        else ["graph", "batch_norm", "momentum", "pixels"]
    )
    peers = ["pillow", "tensor"] if arguments.images else ["eager", "compile", "compile-graphs"]
    return ["trainmark", "trainmark-all", *(f"trainmark-all-but-{path}" for path in paths), *peers]


def run(name: str, arguments: argparse.Namespace) -> Result:
    if not name.startswith("trainmark"):
        return run_peer(name, arguments)
    base, _, left_out = name.partition("-but-")
    kernels = "all" if base == "trainmark-all" else "auto"
    return run_trainmark([f"kernels={kernels}", f"fast_paths.off={left_out}"], arguments)


def report(results: dict[str, list[Result]], memory_field: str | None) -> None:
    speeds = {name: [run["samples_per_second"] for run in runs] for name, runs in results.items()}
    # The least of the rounds leaves out what torch.compile takes while it fills its cache.
    memory = {}
    if memory_field:
        memory = {name: min(run[memory_field] for run in results[name]) for name in results}
    for name, rounds in speeds.items():
        line = f"{name:{max(map(len, speeds))}} {statistics.median(rounds):9.2f} images/s"
        line += f"  ({min(rounds):.2f} to {max(rounds):.2f})"
        print(line + (f"  {memory[name] / 2**20:.0f} MiB" if memory else ""))
    peers = [name for name in results if not name.startswith("trainmark")]
    best = max(peers, key=lambda name: statistics.median(speeds[name]))
    for name in results:
        if name not in peers:
            ratio = statistics.median(speeds[name]) / statistics.median(speeds[best])
            print(f"speed of {name}: {ratio:.2f}x that of the fastest peer, {best}")
    if memory:
        least = min(peers, key=lambda name: memory[name])
        print(f"memory: {memory['trainmark'] / memory[least]:.2f}x that of the leanest, {least}")


def parse_arguments() -> argparse.Namespace:
    typed_in = Path(os.environ.get("BUILD_WORKING_DIRECTORY", Path.cwd()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="Trainmark's resnet program")
    parser.add_argument("--images", type=typed_in.joinpath, help="a folder of class folders")
    parser.add_argument("--precision", choices=["auto", "fp32", "bf16"], default="auto")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--batch", type=int, help="default: 32, or 256 on a GPU")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--warmup", type=int, help="default: 2, or 10 on a GPU")
    parser.add_argument("--steps", type=int, help="default: 5, 100 on a GPU, 200 with --images")
    parser.add_argument("--list", action="store_true", help="print the contestants' names")
    parser.add_argument("--only", help="run this contestant once, and print its result as JSON")
    arguments = parser.parse_args()
    if arguments.only and arguments.only not in contestants(arguments):
        parser.error(f"--only: choose from {', '.join(contestants(arguments))}")
    if arguments.images and not arguments.images.is_dir():
        parser.error(f"--images: {arguments.images} is not a folder")
    gpu = arguments.device == "cuda"
    arguments.batch = arguments.batch or (256 if gpu else 32)
    arguments.steps = arguments.steps or (200 if arguments.images else 100 if gpu else 5)
    if arguments.warmup is None:
        arguments.warmup = 10 if gpu else 2
    if arguments.precision == "auto":
        native = gpu or "avx512_bf16" in Path("/proc/cpuinfo").read_text()
        arguments.precision = "bf16" if native else "fp32"
    return arguments


def compare(arguments: argparse.Namespace) -> None:
    results: dict[str, list[Result]] = {name: [] for name in contestants(arguments)}
    for number in range(arguments.rounds):
        print(f"round {number + 1} of {arguments.rounds}", file=sys.stderr)
        for name, runs in results.items():
            runs.append(run(name, arguments))
    work = "loading" if arguments.images else f"training in {arguments.precision}"
    print(f"ResNet-50 {work}, batch {arguments.batch}")
    print(f"{results['trainmark'][0]['device_name']}, {arguments.threads} threads")
    print(f"PyTorch {results[contestants(arguments)[-1]][0]['version']}")
    memory_field = "peak_device_bytes" if arguments.device == "cuda" else "peak_resident_bytes"
    report(results, None if arguments.images else memory_field)


def main() -> None:
    arguments = parse_arguments()
    if arguments.list:
        # A peer that cannot run should show now, and not once our side has been timed.
        output_of([sys.executable, PEER, "--help"])
        print(*contestants(arguments), sep="\n")
    elif arguments.only:
        print(json.dumps(run(arguments.only, arguments) | {"batch": arguments.batch}))
    else:
        compare(arguments)


if __name__ == "__main__":
    main()
