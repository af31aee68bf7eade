"""Compares a run's own goodput with the figure that an outside observer works out.

The observer kills the run at set times, waits, and resumes it. It knows only its own clock, the
moments at which the progress lines arrive, and the step from which each attempt resumed.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# For how many seconds each attempt lives, and for how many the job is then down.
KILLS = [(17.0, 4.0), (11.0, 7.0)]
RUN = ["--seed=1", "schedule.epochs=1000", "--max_steps=5000", "target.enabled=false"]
QUIET = ["logging.every_steps=1", "checkpoint.every_steps=700", "evaluation.every_steps=100000"]


def watch(command: list[str], lifetime: float) -> dict[int, float]:
    """Runs one attempt, and returns the time at which each of its steps was reported."""
    start = time.monotonic()
    reported = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout or []:
            if step := re.match(r"step (\d+)/", line):
                reported[int(step[1])] = time.monotonic()
            if time.monotonic() - start > lifetime:
                process.kill()
    return reported


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("resnet")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        command = [options.resnet, f"--out={folder}", "--resume", *RUN, *QUIET]
        start = time.monotonic()
        attempts = []
        for lifetime, downtime in [*KILLS, (float("inf"), 0)]:
            attempts.append(watch(command, lifetime))
            time.sleep(downtime)
        wall = time.monotonic() - start
        own = json.loads(Path(folder, "summary.json").read_text())["goodput"]

    kept_seconds = 0.0
    last_kept = [min(later) - 1 for later in attempts[1:]] + [max(attempts[-1])]
    for times, last in zip(attempts, last_kept, strict=True):
        first = min(times)
        # The start of the first step is not seen, so it is taken to be as long as the others.
        if last > first:
            kept_seconds += (times[last] - times[first]) * (last - first + 1) / (last - first)
    print(f"from outside {kept_seconds / wall:.1%} of {wall:.1f} s; the run says {json.dumps(own)}")
    return 0 if abs(kept_seconds / wall - own["share"]) <= 0.02 else 1


if __name__ == "__main__":
    sys.exit(main())
