"""Times Trainmark's COCO evaluation against pycocotools, and its reading of large annotations.

Both inputs are copies of the annotations that are given. Detections are their objects, moved and
mislabelled at random.
"""

import argparse
import contextlib
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness
import numpy as np
from pycocotools import mask as masks
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

Item = dict[str, Any]
FIGURES = "ap ap50 ap75 ap_small ap_medium ap_large ar1 ar10 ar100 ar_small ar_medium ar_large"


def copies(source: COCO) -> Iterator[tuple[Item, list[Item]]]:
    ids = itertools.count(1)
    for number, image in enumerate(itertools.cycle(source.imgs.values()), 1):
        objects = source.imgToAnns[image["id"]]
        yield (
            image | {"id": number},
            [one | {"image_id": number, "id": next(ids)} for one in objects],
        )


def write_annotations(source: COCO, images: int, file: Path) -> None:
    listed, objects = zip(*itertools.islice(copies(source), images), strict=True)
    data = {"images": listed, "annotations": list(itertools.chain(*objects))}
    file.write_text(
        json.dumps(data | {"categories": source.dataset["categories"]}, separators=(",", ":"))
    )


def detections(truth: COCO, each: int) -> Iterator[Item]:
    random = np.random.default_rng(0)
    categories = list(truth.cats)
    for image in truth.imgs.values():
        objects = [one for one in truth.imgToAnns[image["id"]] if not one["iscrowd"]]
        for one in itertools.islice(itertools.cycle(objects), each):
            shift = random.normal(0, 0.1, 2) * one["bbox"][2:]
            parts = [(np.reshape(part, (-1, 2)) + shift).flatten() for part in one["segmentation"]]
            runs = masks.merge(masks.frPyObjects(parts, image["height"], image["width"]))
            right = random.random() < 0.5
            yield {
                "image_id": image["id"],
                "category_id": one["category_id"] if right else int(random.choice(categories)),
                "score": round(random.random(), 3),
                "bbox": [*(one["bbox"][:2] + shift).round(2), *one["bbox"][2:]],
                "segmentation": runs | {"counts": runs["counts"].decode()},
            }


def run_ours(binary: str, results: Path, annotations: Path) -> harness.Result:
    with tempfile.TemporaryDirectory() as out:
        words = [f"--results={results}", f"--annotations={annotations}", f"--out={out}"]
        start = time.perf_counter()
        harness.output_of([binary, "eval", *words])
        seconds = time.perf_counter() - start
        summary: harness.Result = json.loads(Path(out, "summary.json").read_text())
        return summary | {"seconds": seconds}


def run_peer(results: Path, annotations: Path, kind: str) -> tuple[float, list[float]]:
    start = time.perf_counter()
    truth = COCO(annotations)
    evaluation = COCOeval(truth, truth.loadRes(str(results)), kind)
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    return time.perf_counter() - start, list(evaluation.stats)


def time_evaluation(source: COCO, folder: Path, arguments: argparse.Namespace) -> Iterator[str]:
    annotations, results = folder / "annotations.json", folder / "results.json"
    write_annotations(source, arguments.images, annotations)
    found = list(detections(COCO(annotations), arguments.detections))
    for name, kind, other in [("box", "bbox", "segmentation"), ("mask", "segm", "bbox")]:
        results.write_text(
            json.dumps([{k: v for k, v in one.items() if k != other} for one in found])
        )
        runs = [run_ours(arguments.binary, results, annotations) for _ in range(3)]
        ours = statistics.median(run["seconds"] for run in runs)
        theirs, expected = run_peer(results, annotations, kind)
        figures = [runs[0]["metrics"][f"{name}_{figure}"] for figure in FIGURES.split()]
        apart = np.abs(np.subtract(figures, expected)).max()
        yield (
            f"{name}, {len(found)} detections: {ours:.2f} s against pycocotools' {theirs:.1f} s, "
            f"{theirs / ours:.1f}x; the figures differ by at most {apart:.1e}"
        )


def time_reading(source: COCO, folder: Path, arguments: argparse.Namespace) -> str:
    annotations, results = folder / "large.json", folder / "none.json"
    results.write_text("[]")
    write_annotations(source, len(source.imgs), annotations)
    images = round(len(source.imgs) * arguments.megabytes * 1e6 / annotations.stat().st_size)
    write_annotations(source, images, annotations)
    run = run_ours(arguments.binary, results, annotations)
    return (
        f"reading {annotations.stat().st_size / 1e6:.0f} MB of {images} images: "
        f"{run['seconds']:.1f} s, {run['peak_resident_bytes'] / 1e9:.2f} GB"
    )


def main() -> None:
    typed_in = Path(os.environ.get("BUILD_WORKING_DIRECTORY", Path.cwd()))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="Trainmark's maskrcnn")
    parser.add_argument("annotations", type=typed_in.joinpath, help="COCO's, with polygons")
    parser.add_argument("--images", type=int, default=5000)
    parser.add_argument("--detections", type=int, default=100, help="for each image")
    parser.add_argument("--megabytes", type=int, default=450, help="of the large annotations")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        source = COCO(arguments.annotations)
        lines = [time_reading(source, Path(folder), arguments)]
        lines += time_evaluation(source, Path(folder), arguments)
    print(*lines, sep="\n")


if __name__ == "__main__":
    main()
