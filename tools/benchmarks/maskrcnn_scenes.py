"""Writes the Mask R-CNN benchmark's input: FOLDER IMAGES OBJECTS.

That is a COCO data set of ellipses on 800x1067 images, and random weights of torchvision's model.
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
    return MaskRCNN(backbone, num_classes=91)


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


def write(folder: Path, images: int, objects: int) -> None:
    random = np.random.default_rng(0)
    for name in ["train", "annotations"]:
        (folder / name).mkdir(parents=True)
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
    (folder / ANNOTATIONS).write_text(json.dumps(data))

    torch.manual_seed(0)
    weights = create_model().state_dict()
    for name, tensor in weights.items():
        # Or the activations would double in variance with every block.
        if name.endswith("bn3.weight"):
            tensor.fill_(0.2)
    torch.save(weights, folder / "weights.pth")


if __name__ == "__main__":
    write(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
