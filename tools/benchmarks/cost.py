"""Prints the manual's table of what one step of each full-size preset costs a GPU."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

# With the number of ranks that each is meant for.
PRESETS = {
    "resnet": [("imagenet", 8), ("torchvision", 1)],
    "maskrcnn": [("coco", 8), ("torchvision", 8)],
    "dlrm": [("dcnv2", 8), ("terabyte", 8), ("dcnv2_capped", 1)],
    "video": [("cdit_s", 8), ("cdit_b", 8), ("cdit_l", 8), ("cdit_xl", 8)],
    "llama": [("llama31_8b", 8)],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--keys", nargs="*", default=[], help="key=value, for every workload")
    arguments = parser.parse_args()

    columns = ["Preset", "Ranks", "Samples on each", "TFLOP", "GB", "Launches", "Host waits"]
    columns += ["Collectives, MB", "Estimated ms", "Seconds to count", "Peak GiB"]
    print("|", " | ".join(columns), "|")
    for program in arguments.programs:
        for preset, ranks in PRESETS[program.name]:
            with tempfile.TemporaryDirectory() as out:
                command = [program, "bench", "--cost", f"--preset={preset}", f"--nproc={ranks}"]
                start = time.monotonic()
                subprocess.run(
                    [*command, f"--out={out}", *arguments.keys],
                    check=True,
                    stdout=subprocess.DEVNULL,
                )
                summary = json.loads(Path(out, "summary.json").read_text())
            cost = summary["cost"]
            exchanged = ", ".join(
                f"{one['name']} {one['bytes'] / 1e6:.0f}" for one in cost["collectives"]
            )
            print(
                f"| {program.name} `{preset}` | {ranks} | {summary['samples_per_rank']} "
                f"| {cost['flops'] / 1e12:.4g} | {cost['bytes'] / 1e9:.4g} | {cost['launches']} "
                f"| {cost['host_waits']} | {exchanged} | {1e3 * cost['estimated_seconds']:.3g} "
                f"| {time.monotonic() - start:.0f} "
                f"| {summary['peak_resident_bytes'] / 2**30:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
