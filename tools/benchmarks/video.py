"""Times Trainmark's diffusion transformer on latents against PyTorch's, on one device.

A step has the forward and backward passes, clipping, AdamW and the weights' moving average.
"""

import argparse
from pathlib import Path

import contest

PEER = Path(__file__).with_name("video_peer.py")


def contestants(arguments: argparse.Namespace) -> list[str]:
    ours = contest.our_names(arguments, ["graph", "adaptive_norm", "adamw"])
    names = [*ours, "eager", "compile-blocks", "compile"]
    return names + (["compile-graphs"] if arguments.device == "cuda" else [])


def run(name: str, arguments: argparse.Namespace) -> contest.Result:
    preset = f"--preset={arguments.preset}"
    if name.startswith("trainmark"):
        return contest.run_ours(name, [preset], arguments)
    return contest.run_peer(PEER, [name, preset], arguments)


def parse_arguments() -> argparse.Namespace:
    parser = contest.new_parser(__doc__)
    sizes = ["cdit_s", "cdit_b", "cdit_l", "cdit_xl"]
    parser.add_argument("--preset", choices=sizes, default="cdit_s")
    parser.add_argument("--batch", type=int, help="windows of 4 goals; default: 2, or 16 on a GPU")
    parser.add_argument("--warmup", type=int, help="default: 2, or 5 on a GPU")
    parser.add_argument("--steps", type=int, help="default: 4, or 30 on a GPU")
    arguments = parser.parse_args()
    gpu = arguments.device == "cuda"
    arguments.batch = arguments.batch or (16 if gpu else 2)
    arguments.steps = arguments.steps or (30 if gpu else 4)
    if arguments.warmup is None:
        arguments.warmup = 5 if gpu else 2
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results = contest.hold(
        contestants(arguments), lambda name: run(name, arguments), PEER, arguments
    )
    precision = contest.precision_of(arguments)
    print(f"{arguments.preset} in {precision}, {arguments.batch} windows of 4 goals")
    contest.report(results, "windows")


if __name__ == "__main__":
    main()
