"""What PyTorch's sides of the benchmarks share."""

import argparse
import json
import resource
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

COMPILE_MODES = {"compile": "default", "compile-graphs": "reduce-overhead"}


def new_parser(description: str | None, variants: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("variant", choices=[*variants, "count"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--precision", choices=["fp32", "bf16"])
    for name in ["batch", "threads", "warmup", "steps"]:
        parser.add_argument(f"--{name}", type=int, required=True)
    return parser


def endless_batches(samples: Any, arguments: argparse.Namespace, **options: Any) -> Iterator[Any]:
    """Shuffles anew for each epoch, and loads with a worker for each thread."""
    loader = torch.utils.data.DataLoader(
        samples,
        arguments.batch,
        sampler=torch.utils.data.RandomSampler(samples, num_samples=2**40),
        num_workers=arguments.threads,
        pin_memory=arguments.device == "cuda",
        **options,
    )
    return iter(loader)


def seconds_for(work: Callable[[], object], times: int, device: str) -> float:
    synchronize = torch.get_device_module(device).synchronize
    synchronize()
    start = time.perf_counter()
    for _ in range(times):
        work()
    synchronize()
    return time.perf_counter() - start


def count(step: Callable[[], object], arguments: argparse.Namespace) -> dict[str, float]:
    """The operations in a step's products and convolutions, and the rate of a large product."""
    # The counter does not see into the CPU's fused attention.
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH):
        step()
    side = 8192 if arguments.device == "cuda" else 2048
    kind = torch.bfloat16 if arguments.precision == "bf16" else torch.float32
    matrix = torch.randn(side, side, dtype=kind, device=arguments.device)
    seconds = min(seconds_for(lambda: matrix @ matrix.T, 1, arguments.device) for _ in range(30))
    return {
        "flops_per_sample": counter.get_total_flops() / arguments.batch,
        "product_flops_per_second": 2 * side**3 / seconds,
    }


def measure(
    create_step: Callable[[argparse.Namespace], Callable[[], object]],
    arguments: argparse.Namespace,
    more_figures: Callable[[], dict[str, float]] = dict,
) -> None:
    """Prints one JSON object, as `bench` would write; or for the variant `count`, its figures."""
    # Trainmark does this in its backward pass. Threads inherit it only if they start later.
    torch.set_flush_denormal(True)
    torch.set_num_threads(arguments.threads)
    step = create_step(arguments)
    if arguments.variant == "count":
        print(json.dumps(count(step, arguments)))
        return
    seconds_for(step, arguments.warmup, arguments.device)
    seconds = seconds_for(step, arguments.steps, arguments.device)
    result = {
        "samples_per_second": arguments.steps * arguments.batch / seconds,
        "peak_resident_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
        "version": torch.__version__,
    }
    if arguments.device == "cuda":
        result["device_name"] = torch.cuda.get_device_name()
        result["peak_device_bytes"] = torch.cuda.max_memory_allocated()
    print(json.dumps(result | more_figures()))
