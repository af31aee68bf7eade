"""Times DLRM's `prepare` on made-up text, at one size and at ten times that.

The text is in the page cache, and the prepared rows are synced to the disk that holds TMPDIR. Run
it on a quiet machine.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TEMPLATES = 50_000
# As in Criteo's logs, a few tables hold nearly all of the vocabulary.
LARGE_TABLES = 5


def write_text(path: Path, rows: int, *, growing: bool) -> None:
    """With `growing`, every row has new ids for the large tables."""
    draw = random.Random(0)
    middles = [
        "\t".join(
            [str(int(draw.expovariate(0.05)) or "") for _ in range(12)]
            + [
                f"{draw.randrange(10_000) * 0x9E3779B1 % 2**32:08x}"
                for _ in range(26 - LARGE_TABLES)
            ]
        )
        for _ in range(TEMPLATES)
    ]
    with path.open("w") as text:
        for row in range(rows):
            large = (row if growing else row % TEMPLATES) * 0x9E3779B1 % 2**32
            # The first count makes each row unique, or the splits would be refused as overlapping.
            start = f"{row % 2}\t{row // TEMPLATES}\t"
            text.write(start + middles[row % TEMPLATES] + f"\t{large:08x}" * LARGE_TABLES + "\n")
        text.flush()
        os.fsync(text.fileno())


def prepare(program: str, text: Path) -> tuple[float, int]:
    """Returns the seconds and the peak resident KiB of the whole process."""
    cache = text.with_name("cache")
    command = [program, "prepare", "--preset=dcnv2", f"--data={text}", f"--cache={cache}"]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if process.returncode != 0:
        sys.exit("prepare failed")
    shutil.rmtree(cache)
    return seconds, usage.ru_maxrss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="Trainmark's dlrm")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the smaller size")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    for growing in [False, True]:
        for rows in [arguments.rows, 10 * arguments.rows]:
            with tempfile.TemporaryDirectory() as scratch:
                text = Path(scratch, "day_0")
                write_text(text, rows, growing=growing)
                runs = [prepare(arguments.binary, text) for _ in range(arguments.rounds)]
            seconds, peaks = zip(*runs, strict=True)
            median = statistics.median(seconds)
            print(
                f"{'growing' if growing else 'fixed':7} vocabulary {rows:10} rows  {median:.2f} s "
                f"({min(seconds):.2f} to {max(seconds):.2f})  {rows / median:.0f} rows/s  "
                f"{max(peaks) / 1024:.0f} MiB"
            )


if __name__ == "__main__":
    main()
