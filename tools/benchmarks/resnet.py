"""Times Trainmark's ResNet-50 against PyTorch's on one device, or with --images their loaders."""

import argparse
import sys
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
        if arguments.images or arguments.data:
            Path(data, "train").symlink_to(arguments.images or arguments.data)
            words += [f"--data={data}", f"bench.input_only={bool(arguments.images)}".lower()]
        return contest.run_ours(name, words, arguments)


def parse_arguments() -> argparse.Namespace:
    parser = contest.new_parser(__doc__, "a folder of class folders")
    parser.add_argument("--images", type=contest.folder, help="only load such a folder")
    loading = any(word.startswith("--images") for word in sys.argv)
    steps = (200, 200) if loading else (5, 100)
    return contest.parse(parser, batch=(32, 256), warmup=(2, 10), steps=steps)


def main() -> None:
    arguments = parse_arguments()
    results = contest.hold(
        contestants(arguments), lambda name: run(name, arguments), PEER, arguments
    )
    work = "loading" if arguments.images else f"training in {contest.precision_of(arguments)}"
    print(f"ResNet-50 {work}, batch {arguments.batch}")
    contest.report(results, "images", with_memory=not arguments.images)
    if not arguments.images:
        contest.report_utilisation(results, run("count", arguments))


if __name__ == "__main__":
    main()
