"""Measures how often `trainmark accept` names the right rank and cause.

Run it on a quiet machine with two cores or more. The exit code is 1 if a fault is named in under
nine tries of ten, if under nine healthy runs in ten pass or one fails, or if a simulated cluster
takes a second to judge.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from simulated_cluster import simulate

DRILLS = ["slow_compute", "slow_input", "hang", "crash", "corrupt"]
CASES = ["healthy", "busy_core", *DRILLS, "simulated"]
CORES = sorted(os.sched_getaffinity(0))[:2]


def pinned(cores: list[int]) -> list[str]:
    return ["taskset", "--cpu-list", ",".join(map(str, cores))]


@contextlib.contextmanager
def busy(core: int) -> Iterator[None]:
    with subprocess.Popen([*pinned([core]), sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


def accept(program: str, out: Path, words: list[str]) -> tuple[dict[str, Any], float]:
    command = [*pinned(CORES), program, "accept", "--json", f"--out={out}", *words]
    start = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    return json.loads(done.stdout), time.monotonic() - start


def attempt(program: str, case: str, number: int, out: Path) -> tuple[str, float]:
    """Returns "right", or else the verdict, and the seconds that it took."""
    rank = number % 2
    expected = {(rank, case)}
    words = ["--device=cpu", "--nproc=2"]
    if case == "healthy":
        expected = set()
    elif case == "busy_core":
        expected = {(rank, "slow_compute")}
    elif case == "simulated":
        rank = 397 * number % 4096
        expected = {(rank, "slow_compute")}
        file = out.with_suffix(".json")
        file.write_text(json.dumps(simulate(4096, number, lambda r, _: 1 + 0.05 * (r == rank))))
        words = [f"--measurements={file}"]
    else:
        words += [f"--drill={case}", f"--drill_rank={rank}"]
    if case == "corrupt":
        # It takes a third rank to tell which of two is wrong.
        words += ["--nproc=3", "--tolerance=1000", "--", "probe.seconds=0.1"]
    if case == "hang":
        words += ["--timeout=2"]

    with busy(CORES[rank]) if case == "busy_core" else contextlib.nullcontext():
        report, seconds = accept(program, out, words)
    found = {(finding["rank"], finding["cause"]) for finding in report["findings"]}
    right = found == expected and report["verdict"] != "inconclusive"
    return "right" if right else report["verdict"], seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--tries", type=int, default=10, help="twice as many are healthy")
    parser.add_argument("--keep", type=Path, help="a folder for the measurements")
    options = parser.parse_args()
    well = True
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for case in options.cases:
            tries = options.tries * (2 if case == "healthy" else 1)
            results = [
                attempt(options.program, case, i, folder / f"{case}-{i}") for i in range(tries)
            ]
            counts = Counter(outcome for outcome, _ in results)
            longest = max(seconds for _, seconds in results)
            print(f"{case:14}{dict(counts)}  at most {longest:.2f} s", flush=True)
            well &= counts["right"] >= 0.9 * tries
            well &= case != "healthy" or counts["fail"] == 0
            well &= case != "simulated" or longest < 1
    return 0 if well else 1


if __name__ == "__main__":
    sys.exit(main())
