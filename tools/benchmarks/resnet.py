"""Times Trainmark's ResNet-50 against PyTorch's on one device, or with --images their loaders."""

import argparse
import os
import tempfile
from pathlib import Path

import contest

PEER = Path(__file__).with_name("resnet_peer.py")


def contestants(arguments: argparse.Namespace) -> list[str]:
    if arguments.images:
        return [*contest.our_names(arguments, ["nvjpeg", "prefetch"]), "pillow", "tensor"]
    ours = contest.our_names(arguments, ["graph", "batch_norm", "momentum", "pixels"])
    return [*ours, "eager", "compile", *(["compile-graphs"] if arguments.device == "cuda" else [])]


def run(name: str, arguments: argparse.Namespace) -> contest.Result:
    if not name.startswith("trainmark"):
        images = [f"--images={arguments.images}"] if arguments.images else []
        return contest.run_peer(PEER, [name, *images], arguments)
    with tempfile.TemporaryDirectory() as data:
        words = ["--preset=torchvision"]
        if arguments.images:
            Path(data, "train").symlink_to(arguments.images)
            words += [f"--data={data}", "bench.input_only=true"]
        return contest.run_ours(name, words, arguments)


def parse_arguments() -> argparse.Namespace:
    typed_in = Path(os.environ.get("BUILD_WORKING_DIRECTORY", Path.cwd()))
    parser = contest.new_parser(__doc__)
    parser.add_argument("--images", type=typed_in.joinpath, help="a folder of class folders")
    parser.add_argument("--batch", type=int, help="default: 32, or 256 on a GPU")
    parser.add_argument("--warmup", type=int, help="default: 2, or 10 on a GPU")
    parser.add_argument("--steps", type=int, help="default: 5, 100 on a GPU, 200 with --images")
    arguments = parser.parse_args()
    if arguments.images and not arguments.images.is_dir():
        parser.error(f"--images: {arguments.images} is not a folder")
    gpu = arguments.device == "cuda"
    arguments.batch = arguments.batch or (256 if gpu else 32)
    arguments.steps = arguments.steps or (200 if arguments.images else 100 if gpu else 5)
    if arguments.warmup is None:
        arguments.warmup = 10 if gpu else 2
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results = contest.hold(
        contestants(arguments), lambda name: run(name, arguments), PEER, arguments
    )
    work = "loading" if arguments.images else f"training in {contest.precision_of(arguments)}"
    print(f"ResNet-50 {work}, batch {arguments.batch}")
    contest.report(results, "images", with_memory=not arguments.images)


if __name__ == "__main__":
    main()
