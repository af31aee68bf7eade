"""Times Trainmark's diffusion transformer on latents against PyTorch's, on one device.

A step has the forward and backward passes, clipping, AdamW and the weights' moving average. A
sample is a window of 4 goals. With --data, frames of 28x28 pixels take the place of latents.
"""

import argparse
from pathlib import Path

import harness

PEER = Path(__file__).with_name("video_peer.py")


def contestants(arguments: argparse.Namespace) -> list[str]:
    ours = harness.our_names(
        arguments, ["graph", "adaptive_norm", "context", "bias_sums", "adamw", "moving_average"]
    )
    names = [*ours, "eager", "compile-blocks", "compile"]
    return names + (["compile-graphs"] if arguments.device == "cuda" else [])


def run(name: str, arguments: argparse.Namespace) -> harness.Result:
    preset = f"--preset={arguments.preset}"
    if name.startswith("trainmark"):
        frames = [f"--data={arguments.data}", "model.space=pixels", "input.size=28"]
        frames += ["input.margin=1"]  # The preset's margin leaves no window in a short clip.
        return harness.run_ours(name, [preset, *(frames if arguments.data else [])], arguments)
    return harness.run_peer(PEER, [name, preset], arguments)


def parse_arguments() -> argparse.Namespace:
    parser = harness.new_parser(__doc__, "a folder of trajectories")
    sizes = ["cdit_s", "cdit_b", "cdit_l", "cdit_xl"]
    parser.add_argument("--preset", choices=sizes, default="cdit_s")
    return harness.parse(parser, batch=(2, 16), warmup=(2, 5), steps=(4, 30))


def main() -> None:
    arguments = parse_arguments()
    results = harness.run_all(
        contestants(arguments), lambda name: run(name, arguments), PEER, arguments
    )
    precision = harness.precision_of(arguments)
    print(f"{arguments.preset} in {precision}, {arguments.batch} windows of 4 goals")
    harness.report(results, "windows")
    harness.report_utilisation(results, run("count", arguments))


if __name__ == "__main__":
    main()
