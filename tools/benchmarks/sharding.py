"""Measures the memory that a Llama's state takes in each mode of sharding, against the plan.

The sequences are so short that activations hardly count. The figure is rank 0's peak resident
memory, less that of the preset `tiny`, which is the program's own.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

# About 200 million parameters.
MODEL = ["model.depth=12", "model.width=1024", "model.heads=16", "model.key_value_heads=4"]
MODEL += ["model.mlp_width=2816", "model.vocabulary=32000"]


def bench(program: Path, ranks: int, keys: list[str]) -> Any:
    words = ["bench", "--device=cpu", f"--nproc={ranks}", f"global_batch_size={ranks}"]
    words += ["precision=fp32", "bench.warmup_steps=0", "--max_steps=2", "bench.peak_tflops=1"]
    with tempfile.TemporaryDirectory() as out:
        command = [str(program), *words, *keys, f"--out={out}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(out, "summary.json").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--ranks", type=int, default=4)
    parser.add_argument("--keys", nargs="*", default=[], help="key=value, for another model")
    arguments = parser.parse_args()

    own = bench(arguments.program, arguments.ranks, [])["peak_resident_bytes"]
    print("| Sharding | Parameters | Measured MiB | Planned MiB | Share of `none` |")
    measured = {}
    for mode in ["none", "optimizer", "full"]:
        keys = [*MODEL, *arguments.keys, f"distributed.sharding={mode}"]
        summary = bench(arguments.program, arguments.ranks, keys)
        measured[mode] = summary["peak_resident_bytes"] - own
        plan = summary["memory"]
        print(
            f"| `{mode}` | {plan['parameters']:,} | {measured[mode] / 2**20:.0f} "
            f"| {plan['bytes']['model_state'] / 2**20:.0f} "
            f"| {measured[mode] / measured['none']:.1%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
