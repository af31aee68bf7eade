"""Counts how often qualification rejects a right fast path, on an emulated GPU.

Each workload's `tiny` runs on one rank and on two, with each seed from an empty cache. The exit
code is 1 if a run goes without a path that the others have, or rejects any.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def qualify(program: Path, words: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [str(program), "bench", "--max_steps=1", "fast_paths.emulate_gpu=true", *words]
        command += ["--device=cpu", f"--out={scratch}/run", f"--cache={scratch}/cache"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(done.stdout + done.stderr)
        summary = json.loads(Path(scratch, "run/summary.json").read_text())
    result: dict[str, Any] = summary["qualification"]
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--keys", nargs="*", default=[], help="key=value, for every workload")
    arguments = parser.parse_args()

    all_well = True
    for program, ranks in itertools.product(arguments.programs, [1, 2]):
        words = [f"--nproc={ranks}", *arguments.keys]
        runs = [qualify(program, [f"--seed={n + 1}", *words]) for n in range(arguments.seeds)]
        rejected = [rejection for run in runs for rejection in run["rejected"]]
        seconds = [run["seconds"] for run in runs]
        print(
            f"{program.name} on {ranks}: {len(rejected)} rejections in {len(runs)} runs, "
            f"{min(seconds):.1f} to {max(seconds):.1f} s, with {', '.join(runs[0]['paths'])}",
            *rejected,
            sep="\n  ",
            flush=True,
        )
        all_well &= not rejected and all(run["paths"] == runs[0]["paths"] for run in runs)
    sys.exit(0 if all_well else 1)


if __name__ == "__main__":
    main()
