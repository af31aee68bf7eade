"""Times Trainmark's ResNet-50 against PyTorch's on one device, or with --images their loaders."""

import argparse
import sys
import tempfile
from pathlib import Path

import harness

PEER = Path(__file__).with_name("resnet_peer.py")


def contestants(arguments: argparse.Namespace) -> list[str]:
    if arguments.images:
        return [*harness.our_names(arguments, ["nvjpeg", "prefetch"]), "pillow", "tensor"]
    ours = harness.our_names(arguments, ["graph", "batch_norm", "momentum", "pixels"])
    return [*ours, "eager", "compile", *(["compile-graphs"] if arguments.device == "cuda" else [])]


def run(name: str, arguments: argparse.Namespace) -> harness.Result:
    if not name.startswith("trainmark"):
        images = [f"--images={arguments.images}"] if arguments.images else []
        return harness.run_peer(PEER, [name, *images], arguments)
    with tempfile.TemporaryDirectory() as data:
        words = ["--preset=torchvision"]
        if arguments.images or arguments.data:
            # Both sides train on all the images. Nothing is evaluated, so the splits may overlap.
            for split in ["train", "val"]:
                Path(data, split).symlink_to(arguments.images or arguments.data)
            words += ["allow.overlapping_splits=true"]
            words += [f"--data={data}", f"bench.input_only={bool(arguments.images)}".lower()]
        return harness.run_ours(name, words, arguments)


def parse_arguments() -> argparse.Namespace:
    parser = harness.new_parser(__doc__, "a folder of class folders")
    parser.add_argument("--images", type=harness.folder, help="only load such a folder")
    loading = any(word.startswith("--images") for word in sys.argv)
    steps = (200, 200) if loading else (5, 100)
    return harness.parse(parser, batch=(32, 256), warmup=(2, 10), steps=steps)


def main() -> None:
    arguments = parse_arguments()
    results = harness.run_all(
        contestants(arguments), lambda name: run(name, arguments), PEER, arguments
    )
    work = "loading" if arguments.images else f"training in {harness.precision_of(arguments)}"
    print(f"ResNet-50 {work}, batch {arguments.batch}")
    harness.report(results, "images", with_memory=not arguments.images)
    if not arguments.images:
        harness.report_utilisation(results, run("count", arguments))


if __name__ == "__main__":
    main()
