"""What the benchmarks against PyTorch share.

The contestants take turns, each in a fresh process, so that a drift in the machine's speed falls
on all alike. Run them on a quiet machine.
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
from collections.abc import Callable
from pathlib import Path
from typing import Any

Result = dict[str, Any]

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


def folder(text: str) -> Path:
    path = Path(os.environ.get("BUILD_WORKING_DIRECTORY", Path.cwd()), text)
    if not path.is_dir():
        raise argparse.ArgumentTypeError(f"{path} is not a folder")
    return path


def new_parser(description: str | None, data: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("binary", type=os.path.abspath, help="Trainmark's program")
    parser.add_argument("--data", type=folder, help=f"train on {data}, and not on generated input")
    parser.add_argument("--precision", choices=["auto", "fp32", "bf16"], default="auto")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="+", help="time only these of PyTorch's contestants")
    parser.add_argument("--list", action="store_true", help="print the contestants' names")
    parser.add_argument("--only", help="run this contestant once, and print its result as JSON")
    return parser


def parse(parser: argparse.ArgumentParser, **counts: tuple[int, int]) -> argparse.Namespace:
    """`counts` has the defaults of batch, warmup and steps: on a CPU, and on a GPU."""
    for name, (cpu, gpu) in counts.items():
        parser.add_argument(f"--{name}", type=int, help=f"default: {cpu}, or {gpu} on a GPU")
    arguments = parser.parse_args()
    for name, (cpu, gpu) in counts.items():
        if getattr(arguments, name) is None:
            setattr(arguments, name, gpu if arguments.device == "cuda" else cpu)
    for name, least in {"batch": 1, "warmup": 0, "steps": 1, "rounds": 1, "threads": 1}.items():
        if getattr(arguments, name) < least:
            parser.error(f"--{name} must be at least {least}")
    return arguments


def precision_of(arguments: argparse.Namespace) -> str:
    if arguments.precision != "auto":
        return str(arguments.precision)
    native = arguments.device == "cuda" or "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    return "bf16" if native else "fp32"


def our_names(arguments: argparse.Namespace, gpu_paths: list[str]) -> list[str]:
    if arguments.device == "cpu":
        return ["trainmark"]
    # Leaving out one fast path at a time shows what each gains, even if another fails.
    return ["trainmark", "trainmark-all", *(f"trainmark-all-but-{path}" for path in gpu_paths)]


def run_ours(name: str, words: list[str], arguments: argparse.Namespace) -> Result:
    base, _, left_out = name.partition("-but-")
    with tempfile.TemporaryDirectory() as scratch:
        command = [
            arguments.binary,
            "bench",
            *words,
            f"--device={arguments.device}",
            f"--out={scratch}/run",
            f"--cache={scratch}/cache",
            f"kernels={'all' if base == 'trainmark-all' else 'auto'}",
            f"fast_paths.off={left_out}",
            f"global_batch_size={arguments.batch}",
            f"precision={precision_of(arguments)}",
            f"threads={arguments.threads}",
            f"loader.threads={arguments.threads}",
            f"bench.warmup_steps={arguments.warmup}",
            f"bench.steps={arguments.steps}",
        ]
        output_of(command)
        summary: Result = json.loads(Path(scratch, "run/summary.json").read_text())
        return summary


def run_peer(script: Path, words: list[str], arguments: argparse.Namespace) -> Result:
    command = [sys.executable, str(script), *words, f"--precision={precision_of(arguments)}"]
    for name in ["device", "batch", "threads", "warmup", "steps"]:
        command.append(f"--{name}={getattr(arguments, name)}")
    command += [f"--data={arguments.data}"] if arguments.data else []
    # torch.compile needs the C++ compiler that is installed beside this Python.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", os.defpath)])
    output = output_of(command, os.environ | TUNED_ALLOCATOR | {"PATH": path})
    result: Result = json.loads(output.splitlines()[-1])
    return result


def require_among(names: list[str], flag: str, given: list[str]) -> None:
    if not set(given) <= set(names):
        print(f"error: {flag}: choose from {', '.join(names)}", file=sys.stderr)
        sys.exit(2)


def run_all(
    names: list[str], run: Callable[[str], Result], peer: Path, arguments: argparse.Namespace
) -> dict[str, list[Result]]:
    """Returns the results of all rounds. For --list and --only, it answers and exits."""
    if arguments.list:
        # A peer that cannot run should show now, and not once our side has been timed.
        output_of([sys.executable, str(peer), "--help"])
        print(*names, sep="\n")
        sys.exit()
    peers = [name for name in names if not name.startswith("trainmark")]
    require_among(names, "--only", [arguments.only] if arguments.only else [])
    require_among(peers, "--peers", arguments.peers or [])
    if arguments.only:
        print(json.dumps(run(arguments.only) | {"batch": arguments.batch}))
        sys.exit()
    left_out = set(peers) - set(arguments.peers or peers)
    results: dict[str, list[Result]] = {name: [] for name in names if name not in left_out}
    for number in range(arguments.rounds):
        print(f"round {number + 1} of {arguments.rounds}", file=sys.stderr)
        for name, runs in results.items():
            runs.append(run(name))
    return results


def report(results: dict[str, list[Result]], unit: str, *, with_memory: bool = True) -> None:
    ours = results["trainmark"][0]
    peers = [name for name in results if not name.startswith("trainmark")]
    print(f"{ours['device_name']}, {ours['threads']} threads")
    print(f"PyTorch {results[peers[0]][0]['version']}")
    speeds = {name: [run["samples_per_second"] for run in runs] for name, runs in results.items()}
    # The least of the rounds leaves out what torch.compile takes while it fills its cache.
    field = "peak_device_bytes" if ours["device"] == "cuda" else "peak_resident_bytes"
    memory = {name: min(run[field] for run in runs) for name, runs in results.items()}
    for name, rounds in speeds.items():
        line = f"{name:{max(map(len, speeds))}} {statistics.median(rounds):10.3f} {unit}/s"
        line += f"  ({min(rounds):.3f} to {max(rounds):.3f})"
        print(line + (f"  {memory[name] / 2**20:.0f} MiB" if with_memory else ""))
    best = max(peers, key=lambda name: statistics.median(speeds[name]))
    for name in results:
        if name not in peers:
            ratio = statistics.median(speeds[name]) / statistics.median(speeds[best])
            print(f"speed of {name}: {ratio:.2f}x that of the fastest peer, {best}")
    if with_memory:
        least = min(peers, key=lambda name: memory[name])
        print(f"memory: {memory['trainmark'] / memory[least]:.2f}x that of the leanest, {least}")


def report_utilisation(results: dict[str, list[Result]], counted: Result) -> None:
    """`counted` is what a peer's variant `count` gives."""
    flops, peak = counted["flops_per_sample"], counted["product_flops_per_second"]
    print(f"in PyTorch's model a sample has {flops / 1e9:.4g} GFLOP")
    print(f"PyTorch's large matrix product reaches {peak / 1e9:.0f} GFLOP/s")
    for name, runs in results.items():
        rate = flops * statistics.median(run["samples_per_second"] for run in runs)
        print(f"at that count, the share of that rate for {name}: {rate / peak:.0%}")
