"""torchvision's Mask R-CNN on two images of the data set argv[2], at their own size.

It gives the weights, the anchors and proposals that it sampled, the losses, their gradients, and
the detections.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from pycocotools.coco import COCO
from safetensors.torch import save_file
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone


def create_model():
    backbone = resnet_fpn_backbone(backbone_name="resnet50", weights=None, trainable_layers=3)
    model = MaskRCNN(
        backbone,
        91,
        min_size=427,
        max_size=640,
        rpn_pre_nms_top_n_train=200,
        rpn_post_nms_top_n_train=150,
        rpn_pre_nms_top_n_test=200,
        rpn_post_nms_top_n_test=100,
        box_batch_size_per_image=48,
        box_detections_per_img=20,
    )
    # Weak residual branches and scores that lie well apart, as in a trained network.
    for name, tensor in model.state_dict().items():
        if name.endswith("bn3.weight"):
            tensor.uniform_(0.1, 0.3)
        elif tensor.dim() == 1 and name.endswith(("weight", "running_var")):
            tensor.uniform_(0.8, 1.5)
        elif name.endswith(("bias", "running_mean")):
            tensor.normal_(std=0.05)
    model.rpn.head.cls_logits.weight.detach().mul_(10)
    model.roi_heads.box_predictor.cls_score.weight.detach().mul_(15)
    return model


def load(coco, image):
    pixels = np.array(Image.open(data / "train2017" / image["file_name"]).convert("RGB"))
    objects = [one for one in coco.imgToAnns[image["id"]] if not one["iscrowd"]]
    boxes = torch.tensor([one["bbox"] for one in objects])
    return torch.tensor(pixels), {
        "boxes": torch.cat([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], 1),
        "labels": torch.tensor([one["category_id"] for one in objects]),
        "masks": torch.tensor(np.stack([coco.annToMask(one) for one in objects])),
    }


def record(owner, method, results):
    original = getattr(owner, method)

    def call(*arguments):
        results[method] = original(*arguments)
        return results[method]

    setattr(owner, method, call)


torch.manual_seed(0)
data = Path(sys.argv[2])
coco = COCO(data / "annotations/instances_train2017.json")
wanted = [one for one in coco.imgs.values() if (one["width"], one["height"]) == (640, 427)]
wanted = [one for one in wanted if 3 <= len(coco.imgToAnns[one["id"]]) <= 12][:2]
pixels, targets = zip(*[load(coco, image) for image in wanted], strict=True)
images = [one.permute(2, 0, 1) / 255 for one in pixels]

model, seen = create_model(), {}
record(model.rpn, "fg_bg_sampler", seen)
record(model.roi_heads, "select_training_samples", seen)
losses = model(images, list(targets))
sum(losses.values()).backward()

tensors = {"ids": torch.tensor([one["id"] for one in wanted]), "pixels": torch.stack(pixels)}
tensors |= {"start/" + name: tensor for name, tensor in model.state_dict().items()}
tensors |= {name: loss.detach() for name, loss in losses.items()}
tensors |= {name: one.grad for name, one in model.named_parameters() if one.requires_grad}
positive, negative = seen["fg_bg_sampler"]
tensors["anchors"] = torch.stack(
    [(a | b).nonzero()[:, 0] for a, b in zip(positive, negative, strict=True)]
)
tensors["proposals"] = torch.stack(seen["select_training_samples"][0])
with torch.no_grad():
    found = model.eval()(images)
tensors |= {key: torch.cat([one[key] for one in found]) for key in ["boxes", "scores", "labels"]}
tensors["masks"] = torch.cat([one["masks"][:, 0] for one in found]) > 0.5
save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, sys.argv[1])
