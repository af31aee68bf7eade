"""Mask targets for the objects that it writes to argv[2], in an image scaled from 90x70 to 150x116.

torchvision mirrors and scales a bitmap, and takes RoIAlign of it. MLPerf's reference moves a
polygon in float32, and has the COCO API fill it.
"""

import json
import sys
from pathlib import Path

import torch
from pycocotools import mask as masks
from safetensors.torch import save_file
from torchvision.models.detection.roi_heads import project_masks_on_boxes


def fill(parts, height, width):
    return torch.tensor(masks.decode(masks.merge(masks.frPyObjects(parts, height, width))))


def rasterize(parts, box, mirrored):
    points = torch.tensor(parts).view(len(parts), -1, 2) * torch.tensor([150 / 90, 116 / 70])
    if mirrored:
        points[..., 0] = 150 - 1 - points[..., 0]
    points = (points - box[:2]) * torch.full([2], 28).div((box[2:] - box[:2]).clamp_min(1))
    return fill(points.flatten(1).tolist(), 28, 28).float()


torch.manual_seed(0)
objects = [(torch.rand(1 + i % 3, 12) * 110 - 10).tolist() for i in range(30)]
corner = torch.rand(30, 2) * 70
boxes = torch.cat([corner, corner + 2 + torch.rand(30, 2) * 120], 1)
boxes = boxes.minimum(torch.tensor([150, 116, 150, 116]))
tensors = {"boxes": boxes}
for mirrored in [0, 1]:
    bitmaps = torch.stack([fill(parts, 70, 90) for parts in objects]).float()
    bitmaps = torch.nn.functional.interpolate(bitmaps.flip([2] * mirrored)[:, None], (116, 150))
    tensors[f"bitmaps{mirrored}"] = project_masks_on_boxes(
        bitmaps[:, 0], boxes, torch.arange(30), 28
    )
    tensors[f"polygons{mirrored}"] = torch.stack(
        [rasterize(parts, box, mirrored) for parts, box in zip(objects, boxes, strict=True)]
    )
annotations = [
    {"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9], "segmentation": parts}
    for parts in objects
]
images = [{"id": 1, "width": 90, "height": 70}]
Path(sys.argv[2]).write_text(
    json.dumps({"images": images, "annotations": annotations, "categories": [{"id": 1}]})
)
save_file(tensors, sys.argv[1])
