"""Runs the fuzzers, one on each core. The exit code is 1 if any finds a fault.

Each has a folder with its log, the inputs that it has found worth keeping, and any that failed. To
repeat a failure, give that file to the fuzzer's program.
"""

import argparse
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import SEEDS


def name_of(program: Path) -> str:
    return program.name.removesuffix("_fuzzer")


def fuzz(program: Path, seconds: int, out: Path) -> bool:
    folder = out / name_of(program)
    corpus = folder / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS.get(name_of(program), list)()):
        (corpus / f"seed-{number}").write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=2048", "-max_len=16384"]
    command = [str(program), *limits, f"-artifact_prefix={folder}/", str(corpus)]
    log = folder / "log.txt"
    with log.open("wb") as file:
        passed = subprocess.run(command, stdout=file, stderr=file).returncode == 0
    runs = re.findall(r"^Done (.*)", log.read_text(errors="replace"), re.MULTILINE)
    print(f"{name_of(program):14}{runs[-1] if passed else f'FAILED; see {log}'}", flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fuzzer", type=Path, action="append", help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", help="the names of some fuzzers, such as pickle")
    parser.add_argument("--seconds", type=int, default=300, help="for each")
    parser.add_argument("--out", type=Path, default=Path("runs/fuzz"))
    options = parser.parse_args()
    out = Path(os.environ.get("BUILD_WORKING_DIRECTORY", ".")) / options.out
    programs = {name_of(program): program for program in options.fuzzer}
    if unknown := set(options.only or []) - set(programs):
        parser.error(f"no fuzzer is named {min(unknown)}; choose from {', '.join(programs)}")
    chosen = [programs[name] for name in options.only or programs]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = list(pool.map(lambda program: fuzz(program, options.seconds, out), chosen))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
