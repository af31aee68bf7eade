"""Writes the Mask R-CNN benchmark's input: FOLDER IMAGES OBJECTS, or FOLDER IMAGES /DATA.

That is random weights of torchvision's model, and a COCO data set: of ellipses on 800x1067 images,
or of the first photographs in DATA that are wider than high and have only polygons.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image, ImageDraw
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone

WIDTH, HEIGHT = 1067, 800
ANNOTATIONS = "annotations/instances_train.json"


def create_model() -> Any:
    """With the layers that are frozen when it starts from a pretrained backbone."""
    backbone = resnet_fpn_backbone(backbone_name="resnet50", weights=None, trainable_layers=3)
    return MaskRCNN(backbone, num_classes=91, max_size=WIDTH)


def ellipse(random: np.random.Generator) -> dict[str, Any]:
    sides = np.exp(random.uniform(np.log(30), np.log(400)) + random.uniform(-0.4, 0.4, 2))
    corner = random.uniform(0, [WIDTH, HEIGHT] - sides)
    angles = np.linspace(0, 2 * np.pi, 32, endpoint=False)
    points = corner + sides * (1 + np.stack([np.cos(angles), np.sin(angles)], 1)) / 2
    return {
        "category_id": int(random.integers(1, 91)),
        "bbox": [*corner, *sides],
        "segmentation": [points.flatten().tolist()],
    }


def draw_scenes(folder: Path, images: int, objects: int) -> dict[str, Any]:
    random = np.random.default_rng(0)
    data: dict[str, list[Any]] = {"images": [], "annotations": []}
    data["categories"] = [{"id": i, "name": str(i)} for i in range(1, 91)]
    for i in range(images):
        image = Image.fromarray(random.integers(64, 192, (HEIGHT, WIDTH, 3), dtype=np.uint8))
        for _ in range(objects):
            shape: dict[str, Any] = ellipse(random) | {"image_id": i}
            colour = tuple(random.integers(256, size=3).tolist())
            ImageDraw.Draw(image).polygon(shape["segmentation"][0], fill=colour)
            data["annotations"].append(shape)
        image.save(folder / f"train/{i}.jpg")
        data["images"].append({"id": i, "file_name": f"{i}.jpg", "width": WIDTH, "height": HEIGHT})
    return data


def link_photographs(folder: Path, images: int, source: Path) -> dict[str, Any]:
    split = "train2017" if (source / "train2017").is_dir() else "train"
    data: dict[str, Any] = json.loads((source / f"annotations/instances_{split}.json").read_bytes())
    fit = {one["image_id"] for one in data["annotations"]}
    fit -= {one["image_id"] for one in data["annotations"] if type(one["segmentation"]) is dict}
    wide = [one for one in data["images"] if one["id"] in fit and one["width"] > one["height"]]
    if len(wide) < images:
        sys.exit(f"error: {source} has {len(wide)} wide images with polygons, and needs {images}")
    chosen = {one["id"]: one for one in wide[:images]}
    for image in chosen.values():
        (folder / "train" / image["file_name"]).symlink_to(source / split / image["file_name"])
    objects = [one for one in data["annotations"] if one["image_id"] in chosen]
    return data | {"images": list(chosen.values()), "annotations": objects}


def write_weights(folder: Path) -> None:
    torch.manual_seed(0)
    weights = create_model().state_dict()
    for name, tensor in weights.items():
        # Or the activations would double in variance with every block.
        if name.endswith("bn3.weight"):
            tensor.fill_(0.2)
    torch.save(weights, folder / "weights.pth")


def main() -> None:
    folder, images, source = Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    for name in ["train", "annotations"]:
        (folder / name).mkdir(parents=True)
    if source.isdigit():
        data = draw_scenes(folder, images, int(source))
    else:
        data = link_photographs(folder, images, Path(source))
    (folder / ANNOTATIONS).write_text(json.dumps(data))
    write_weights(folder)


if __name__ == "__main__":
    main()
