"""torchvision's side of the Mask R-CNN benchmark. Its input stays on the device."""

import argparse
import json
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import maskrcnn_scenes as scenes
import peer
import torch
from PIL import Image, ImageDraw
from torchvision.transforms.functional import pil_to_tensor, to_tensor


def target_of(objects: list[dict[str, Any]], device: str) -> dict[str, torch.Tensor]:
    masks = [Image.new("L", (scenes.WIDTH, scenes.HEIGHT)) for _ in objects]
    for mask, one in zip(masks, objects, strict=True):
        ImageDraw.Draw(mask).polygon(one["segmentation"][0], fill=1)
    boxes = torch.tensor([one["bbox"] for one in objects], device=device)
    return {
        "boxes": torch.cat([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], 1),
        "labels": torch.tensor([one["category_id"] for one in objects], device=device),
        "masks": torch.cat([pil_to_tensor(mask) for mask in masks]).to(device),
    }


def training_step(arguments: argparse.Namespace, positives: list[float]) -> Callable[[], object]:
    device, folder = arguments.device, arguments.scenes
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = arguments.precision != "fp32"
    model = scenes.create_model()
    model.load_state_dict(torch.load(folder / "weights.pth"))
    planar = arguments.variant.endswith("-planar")
    model.to(device, memory_format=torch.contiguous_format if planar else torch.channels_last)
    if arguments.variant.startswith("compile"):
        # The rest has shapes that depend on the data.
        model.backbone.compile()
        model.rpn.head.compile()

    # cuDNN would be tuned anew for each number of positives, so the mask head goes without.
    def before_masks(_: object, inputs: tuple[Any]) -> None:
        positives.append(len(inputs[0]) / arguments.batch)
        torch.backends.cudnn.benchmark = False
        inputs[0].register_hook(lambda _: setattr(torch.backends.cudnn, "benchmark", True))

    model.roi_heads.mask_head.register_forward_pre_hook(before_masks)
    trained = [one for one in model.parameters() if one.requires_grad]
    optimizer = torch.optim.SGD(trained, lr=0, momentum=0.9, weight_decay=1e-4, fused=True)
    objects = json.loads((folder / scenes.ANNOTATIONS).read_text())["annotations"]
    numbers = range(arguments.batch)
    images = [to_tensor(Image.open(folder / f"train/{i}.jpg")).to(device) for i in numbers]
    targets = [target_of([one for one in objects if one["image_id"] == i], device) for i in numbers]

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=arguments.precision == "bf16"):
            losses = model(images, targets)
        torch.autograd.backward(list(losses.values()))
        optimizer.step()

    return step


def main() -> None:
    parser = peer.new_parser(__doc__, ["eager", "compile", "eager-planar", "compile-planar"])
    parser.add_argument("--scenes", type=Path, required=True)
    positives: list[float] = []
    peer.measure(
        lambda arguments: training_step(arguments, positives),
        parser.parse_args(),
        lambda: {"positive_rois": statistics.mean(positives)},
    )


if __name__ == "__main__":
    main()
