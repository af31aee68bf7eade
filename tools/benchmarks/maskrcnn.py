"""Times a step of Trainmark's Mask R-CNN against torchvision's, on one device.

Both have the same weights, images, objects and frozen layers, and a learning rate of zero.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import contest

PEER = Path(__file__).with_name("maskrcnn_peer.py")
SCENES = Path(__file__).with_name("maskrcnn_scenes.py")
# The first two are channels-last.
PEERS = ["eager", "compile", "eager-planar", "compile-planar"]


def run(name: str, folder: Path, arguments: argparse.Namespace) -> contest.Result:
    if not folder.exists():
        counts = [str(arguments.batch), str(arguments.objects)]
        contest.output_of([sys.executable, str(SCENES), str(folder), *counts])
    if not name.startswith("trainmark"):
        return contest.run_peer(PEER, [name, f"--scenes={folder}"], arguments)
    words = ["--preset=torchvision", f"--data={folder}", f"--weights={folder}/weights.pth"]
    words += ["input.max_size=1067", "input.mirror=false", "schedule.peak_learning_rate=0"]
    result = contest.run_ours(name, words, arguments)
    return result | {"positive_rois": result["losses"]["positive_rois"]}


def parse_arguments() -> argparse.Namespace:
    parser = contest.new_parser(__doc__)
    parser.add_argument("--objects", type=int, default=20, help="in each image")
    parser.add_argument("--batch", type=int, help="default: 2, or 12 on a GPU")
    parser.add_argument("--warmup", type=int, help="default: 2, or 5 on a GPU")
    parser.add_argument("--steps", type=int, help="default: 4, or 30 on a GPU")
    arguments = parser.parse_args()
    gpu = arguments.device == "cuda"
    arguments.batch = arguments.batch or (12 if gpu else 2)
    arguments.steps = arguments.steps or (30 if gpu else 4)
    if arguments.warmup is None:
        arguments.warmup = 5 if gpu else 2
    return arguments


def main() -> None:
    arguments = parse_arguments()
    ours = contest.our_names(arguments, ["graph", "bias_relu", "roi_align", "nms"])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "scenes")
        results = contest.hold(
            [*ours, *PEERS], lambda name: run(name, folder, arguments), PEER, arguments
        )
    print(f"Mask R-CNN in {contest.precision_of(arguments)}, {arguments.batch} images of 800x1067")
    contest.report(results, "images")
    for name, runs in results.items():
        positives = statistics.mean(one["positive_rois"] for one in runs)
        print(f"positive RoIs of {name}: {positives:.1f} for each image")


if __name__ == "__main__":
    main()
