"""Random inputs, and what torchvision's operators make of them."""

import sys

import torch
from safetensors.torch import save_file
from torchvision import ops
from torchvision.models.detection._utils import Matcher


def random_boxes(count, reach, largest):
    corner = torch.rand(count, 2) * reach
    return torch.cat([corner, corner + torch.rand(count, 2) * largest], 1)


torch.manual_seed(0)
boxes, objects = random_boxes(2000, 200, 120), random_boxes(12, 200, 120)
kept = torch.zeros(len(boxes), dtype=torch.bool)
kept[ops.nms(boxes, -torch.arange(len(boxes)).float(), 0.7)] = True
tensors = {"boxes": boxes, "objects": objects, "kept": kept}
tensors["rescued"] = Matcher(0.7, 0.3, True)(ops.box_iou(objects, boxes))
tensors["matches"] = Matcher(0.5, 0.5)(ops.box_iou(objects, boxes))

levels = [torch.randn(2, 32, 64 >> i, 72 >> i, requires_grad=True) for i in range(3)]
regions = random_boxes(90, 280, 100) - 20
images, chosen = (torch.arange(90) >= 40).long(), torch.randint(3, (90,))
pooled = torch.zeros(90, 32, 7, 7)
for i, level in enumerate(levels):
    rois = torch.cat([images[:, None], regions], 1)[chosen == i]
    pooled[chosen == i] = ops.roi_align(level, rois, 7, 1 / (4 << i), sampling_ratio=2)
slope = torch.randn_like(pooled)
pooled.backward(slope)
tensors |= {"regions": regions, "images": images, "levels": chosen, "slope": slope}
tensors |= {"pooled": pooled.detach()}
for i, level in enumerate(levels):
    tensors |= {f"level{i}": level.detach(), f"gradient{i}": level.grad}
save_file(tensors, sys.argv[1])
