"""COCO data sets for tests, and pycocotools' scores of results."""

import json

import numpy as np
from PIL import Image, ImageDraw
from pycocotools import mask as masks
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

FIGURES = "ap ap50 ap75 ap_small ap_medium ap_large ar1 ar10 ar100 ar_small ar_medium ar_large"
CATEGORIES = [{"id": 7, "name": "red thing"}, {"id": 42, "name": "blue thing"}]


def as_runs(polygon, height, width):
    runs = masks.merge(masks.frPyObjects([polygon], height, width))
    return runs | {"counts": runs["counts"].decode()}


def as_plain_runs(polygon, height, width):
    pixels = masks.decode(as_runs(polygon, height, width)).flatten("F")
    flips = np.flatnonzero(np.diff(pixels, prepend=0))
    return {"size": [height, width], "counts": np.diff([0, *flips, len(pixels)]).tolist()}


def write_split(root, split, count, seed=0):
    """Red and blue diamonds in each form of mask, with crowds and images that show nothing."""
    random = np.random.default_rng(seed)
    (root / split).mkdir(parents=True)
    data = {"images": [], "annotations": [], "categories": CATEGORIES}
    for i in range(count):
        width, height = random.integers(60, 160, 2).tolist()
        image = Image.fromarray(random.integers(100, size=(height, width, 3), dtype=np.uint8))
        name, number = f"{i}.{['jpg', 'png'][i % 2]}", 1000 - 3 * i
        for _ in range(0 if i % 7 == 6 else random.integers(1, 3)):
            reach = random.uniform(0.2, 0.35) * min(width, height)
            x, y = random.uniform(reach, [width - reach, height - reach])
            polygon = np.round([x - reach, y, x, y - reach, x + reach, y, x, y + reach], 2).tolist()
            kind, place = random.integers(2), len(data["annotations"])
            ImageDraw.Draw(image).polygon(polygon, fill=["red", "blue"][kind])
            forms = [
                [polygon],
                as_runs(polygon, height, width),
                as_plain_runs(polygon, height, width),
            ]
            data["annotations"].append(
                {
                    "id": place + 1,
                    "image_id": number,
                    "category_id": CATEGORIES[kind]["id"],
                    "bbox": [polygon[0], polygon[3], 2 * reach, 2 * reach],
                    "area": 2 * reach**2,
                    "iscrowd": int(place % 18 == 17),
                    "segmentation": forms[place % 3],
                }
            )
        image.save(root / split / name)
        data["images"].append({"id": number, "file_name": name, "width": width, "height": height})
    file = root / f"annotations/instances_{split}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps(data))
    return file


def edit(file, change):
    data = json.loads(file.read_text())
    change(data)
    file.write_text(json.dumps(data))


def assert_scores_as_pycocotools(metrics, annotations, results, shape):
    truth = COCO(annotations)
    evaluation = COCOeval(
        truth, truth.loadRes(str(results)), {"box": "bbox", "mask": "segm"}[shape]
    )
    evaluation.evaluate()
    evaluation.accumulate()
    evaluation.summarize()
    ours = [float(metrics[f"{shape}_{figure}"]) for figure in FIGURES.split()]
    expected = np.where(evaluation.stats == -1, np.nan, evaluation.stats)
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-12)
