"""Times a step of Trainmark's Mask R-CNN against torchvision's, on one device.

Both have the same weights, images, objects and frozen layers, and a learning rate of zero. With
--data, each step reads the same batch of its photographs from their files.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import harness

PEER = Path(__file__).with_name("maskrcnn_peer.py")
SCENES = Path(__file__).with_name("maskrcnn_scenes.py")
# The first two are channels-last.
PEERS = ["eager", "compile", "eager-planar", "compile-planar"]


def run(name: str, folder: Path, arguments: argparse.Namespace) -> harness.Result:
    if not folder.exists():
        words = [
            str(word) for word in [folder, arguments.batch, arguments.data or arguments.objects]
        ]
        harness.output_of([sys.executable, str(SCENES), *words])
    if not name.startswith("trainmark"):
        return harness.run_peer(PEER, [name, f"--scenes={folder}"], arguments)
    words = ["--preset=torchvision", f"--data={folder}", f"--weights={folder}/weights.pth"]
    words += ["input.max_size=1067", "input.mirror=false", "schedule.peak_learning_rate=0"]
    result = harness.run_ours(name, words, arguments)
    return result | {"positive_rois": result["losses"]["positive_rois"]}


def parse_arguments() -> argparse.Namespace:
    parser = harness.new_parser(__doc__, "a data set in COCO's layout")
    parser.add_argument("--objects", type=int, default=20, help="in each generated image")
    return harness.parse(parser, batch=(2, 12), warmup=(2, 5), steps=(4, 30))


def main() -> None:
    arguments = parse_arguments()
    ours = harness.our_names(arguments, ["graph", "bias_relu", "roi_align", "nms"])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "scenes")
        results = harness.run_all(
            [*ours, *PEERS], lambda name: run(name, folder, arguments), PEER, arguments
        )
        counted = run("count", folder, arguments)
    print(f"Mask R-CNN in {harness.precision_of(arguments)}, {arguments.batch} images a step")
    harness.report(results, "images")
    harness.report_utilisation(results, counted)
    for name, runs in results.items():
        positives = statistics.mean(one["positive_rois"] for one in runs)
        print(f"positive RoIs of {name}: {positives:.1f} for each image")


if __name__ == "__main__":
    main()
