"""torchvision's side of the Mask R-CNN benchmark. Generated input stays on the device."""

import argparse
import itertools
import json
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import maskrcnn_scenes as scenes
import peer
import torch
from PIL import Image, ImageDraw
from torchvision.transforms.functional import pil_to_tensor, to_tensor

Sample = tuple[torch.Tensor, dict[str, torch.Tensor]]


class Scenes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data = json.loads((folder / scenes.ANNOTATIONS).read_text())

    def __len__(self) -> int:
        return len(self.data["images"])

    def __getitem__(self, index: int) -> Sample:
        entry = self.data["images"][index]
        image = Image.open(self.folder / "train" / entry["file_name"]).convert("RGB")
        objects = [one for one in self.data["annotations"] if one["image_id"] == entry["id"]]
        masks = [Image.new("L", image.size) for _ in objects]
        for mask, one in zip(masks, objects, strict=True):
            for polygon in one["segmentation"]:
                ImageDraw.Draw(mask).polygon(polygon, fill=1)
        boxes = torch.tensor([one["bbox"] for one in objects])
        return to_tensor(image), {
            "boxes": torch.cat([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], 1),
            "labels": torch.tensor([one["category_id"] for one in objects]),
            "masks": torch.cat([pil_to_tensor(mask) for mask in masks]),
        }


def training_batches(arguments: argparse.Namespace) -> Iterator[list[Sample]]:
    def move(samples: list[Sample]) -> list[Sample]:
        return [
            (
                image.to(arguments.device),
                {key: one.to(arguments.device) for key, one in target.items()},
            )
            for image, target in samples
        ]

    samples = Scenes(arguments.scenes)
    if arguments.data:
        return map(move, peer.endless_batches(samples, arguments, collate_fn=list))
    return itertools.repeat(move([samples[i] for i in range(len(samples))]))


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
    batches = training_batches(arguments)

    def step() -> None:
        images, targets = map(list, zip(*next(batches), strict=True))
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
