"""What PyTorch's sides of the benchmarks share."""

import argparse
import json
import resource
import time
from collections.abc import Callable

import torch

COMPILE_MODES = {"compile": "default", "compile-graphs": "reduce-overhead"}


def new_parser(description: str | None, variants: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("variant", choices=variants)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--precision", choices=["fp32", "bf16"])
    for count in ["batch", "threads", "warmup", "steps"]:
        parser.add_argument(f"--{count}", type=int, required=True)
    return parser


def measure(
    create_step: Callable[[argparse.Namespace], Callable[[], object]],
    arguments: argparse.Namespace,
    more_figures: Callable[[], dict[str, float]] = dict,
) -> None:
    """Prints one JSON object, as `bench` would write."""
    torch.set_num_threads(arguments.threads)
    step = create_step(arguments)
    for _ in range(arguments.warmup):
        step()
    synchronize = torch.get_device_module(arguments.device).synchronize
    synchronize()
    start = time.perf_counter()
    for _ in range(arguments.steps):
        step()
    synchronize()
    seconds = time.perf_counter() - start
    result = {
        "samples_per_second": arguments.steps * arguments.batch / seconds,
        "peak_resident_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
        "version": torch.__version__,
    }
    if arguments.device == "cuda":
        result["device_name"] = torch.cuda.get_device_name()
        result["peak_device_bytes"] = torch.cuda.max_memory_allocated()
    print(json.dumps(result | more_figures()))
