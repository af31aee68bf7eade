"""Annotations in the file argv[2], and pycocotools' compressed runs for each, image by image."""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from pycocotools import mask as masks
from pycocotools.coco import COCO
from safetensors.torch import save_file


def awkward_polygons():
    """They cross themselves and the border, repeat corners, and have corners on every tie."""
    random = np.random.default_rng(0)
    annotations = []
    for i in range(3000):
        parts = [random.uniform(-15, 65, 2 * random.integers(3, 9)) for _ in range(1 + i % 3)]
        parts = [part.round([0, 1, 2, 12][i % 4]).tolist() for part in parts]
        parts[0] += parts[0][-2:] * (i % 5 == 0)
        annotations.append({"id": i, "image_id": 1, "category_id": 1, "segmentation": parts})
    images = [{"id": 1, "width": 53, "height": 41}]
    return {"images": images, "annotations": annotations, "categories": [{"id": 1}]}


file = Path(sys.argv[2])
if not file.exists():
    file.write_text(json.dumps(awkward_polygons()))
coco = COCO(file)
runs = [coco.annToRLE(one) for image in sorted(coco.imgs) for one in coco.imgToAnns[image]]
save_file(
    {
        "bounds": torch.tensor(masks.toBbox(runs)),
        "areas": torch.tensor([masks.area(r) for r in runs]).long(),
    },
    sys.argv[1],
    metadata={"runs": "\n".join(one["counts"].decode() for one in runs)},
)
