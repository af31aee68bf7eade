"""Measures how often `trainmark accept` names the right rank and cause.

Run it on a quiet machine with two cores or more. The exit code is 1 if a fault is named in under
nine tries of ten, if under nine healthy runs in ten pass or one fails, or if a simulated cluster
takes five seconds to judge. The case `slow_wire` takes root.
"""

import argparse
import contextlib
import itertools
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

from mesh import Mesh
from simulated_cluster import simulate, simulate_links

DRILLS = ["slow_compute", "slow_input", "hang", "crash", "corrupt"]
SIMULATED = ["simulated_rank", "simulated_links"]
CASES = ["healthy", "busy_core", "busy_machine", "slow_wire", *DRILLS, *SIMULATED]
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


def accept(program: str, out: Path, words: list[str], under: list[str]) -> dict[str, Any]:
    command = [*under, *pinned(CORES), program, "accept", "--json", f"--out={out}", *words]
    done = subprocess.run(command, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(done.stderr)
    return dict(json.loads(done.stdout))


def try_slow_wire(program: str, number: int, out: Path) -> str:
    """Slows one of the six wires among four hosts to 1 Gbit/s, unknown to the program."""
    a, b = list(itertools.combinations(range(4), 2))[number % 6]
    # Four ranks take turns on two cores, so their steps are too uneven to be compared.
    words = ["--device=cpu", "--", "probe.seconds=0.1", "threads=1"]
    with Mesh(4) as mesh, contextlib.ExitStack() as others:
        mesh.limit(a, b, 1000)
        job = ["env", "WORLD_SIZE=4", f"MASTER_ADDR={mesh.address(0)}", "MASTER_PORT=29500"]
        under = [[*mesh.enter(rank), *job, f"RANK={rank}"] for rank in range(4)]
        for prefix in under[1:]:
            command = [*prefix, *pinned(CORES), program, "accept", *words]
            others.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        report = accept(program, out, words, under[0])
    named = [(f["rank"], f["peer_rank"]) for f in report["findings"] if f["cause"] == "slow_link"]
    return "right" if named == [(a, b)] else f"named {named}"


def write_simulation(case: str, number: int, file: Path) -> set[tuple[int | None, str]]:
    """Writes the measurements of 512 hosts, and returns the findings that they should give."""
    rank = 397 * number % 4096
    if case == "simulated_rank":
        file.write_text(json.dumps(simulate(4096, number, lambda r, _: 1 + 0.05 * (r == rank))))
        return {(rank, "slow_compute")}
    link = (min(rank, rank ^ 8), max(rank, rank ^ 8))
    host = (rank // 8 + 100) % 512

    def speed(a: int, b: int) -> float:
        return 0.5 if (a, b) == link or (a // 8 == host) != (b // 8 == host) else 1

    file.write_text(json.dumps(simulate_links(512, number, speed)))
    return {(link[0], "slow_link"), (None, "slow_link")}


def attempt(program: str, case: str, number: int, out: Path) -> tuple[str, float]:
    """Returns "right", or else what went wrong, and the seconds that it took."""
    start = time.monotonic()
    if case == "slow_wire":
        return try_slow_wire(program, number, out), time.monotonic() - start
    rank = number % 2
    expected: set[tuple[int | None, str]] = {(rank, case)}
    words = ["--device=cpu", "--nproc=2"]
    busy_cores = []
    if case == "healthy":
        expected = set()
    elif case == "busy_core":
        busy_cores = [CORES[rank]]
        expected = {(rank, "contended"), (rank, "slow_compute")}
    elif case == "busy_machine":
        busy_cores = CORES
        expected = {(0, "contended"), (1, "contended")}
    elif case in SIMULATED:
        expected = write_simulation(case, number, out.with_suffix(".json"))
        words = [f"--measurements={out.with_suffix('.json')}"]
        start = time.monotonic()
    else:
        words += [f"--drill={case}", f"--drill_rank={rank}"]
    if case == "corrupt":
        # It takes a third rank to tell which of two is wrong.
        words += ["--nproc=3", "--tolerance=1000", "--", "probe.seconds=0.1"]
    if case == "hang":
        words += ["--timeout=2"]

    with contextlib.ExitStack() as load:
        for core in busy_cores:
            load.enter_context(busy(core))
        report = accept(program, out, words, [])
    found = {(finding["rank"], finding["cause"]) for finding in report["findings"]}
    right = found == expected and report["verdict"] != "inconclusive"
    return "right" if right else report["verdict"], time.monotonic() - start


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
            print(f"{case:17}{dict(counts)}  at most {longest:.2f} s", flush=True)
            well &= counts["right"] >= 0.9 * tries
            well &= case != "healthy" or counts["fail"] == 0
            well &= case not in SIMULATED or longest < 5
    return 0 if well else 1


if __name__ == "__main__":
    sys.exit(main())
