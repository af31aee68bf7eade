"""PyTorch's side of the ResNet benchmark."""

import argparse
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path

import peer
import torch
import torchvision
from torchvision.transforms import v2


def decode(path: str) -> torch.Tensor:
    image: torch.Tensor = torchvision.io.decode_image(path, torchvision.io.ImageReadMode.RGB)
    return image


def load(folder: Path, arguments: argparse.Namespace) -> Iterator[list[torch.Tensor]]:
    # It stops at bytes, as Trainmark's loader does.
    crop = v2.Compose([v2.RandomResizedCrop(224), v2.RandomHorizontalFlip(), v2.PILToTensor()])
    reader = {} if arguments.variant == "pillow" else {"loader": decode}
    return peer.endless_batches(torchvision.datasets.ImageFolder(folder, crop, **reader), arguments)


def training_batches(arguments: argparse.Namespace) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
    device, layout = arguments.device, torch.channels_last
    if not arguments.data:
        noise = torch.randn(arguments.batch, 3, 224, 224).to(device, memory_format=layout)
        return itertools.repeat((noise, torch.randint(1000, (arguments.batch,), device=device)))
    normalize = v2.Normalize([123.675, 116.28, 103.53], [58.395, 57.12, 57.375], inplace=True)
    return (
        (
            normalize(images.to(device, non_blocking=True, memory_format=layout).float()),
            labels.to(device, non_blocking=True),
        )
        for images, labels in load(arguments.data, arguments)
    )


def training_step(arguments: argparse.Namespace) -> Callable[[], object]:
    device = arguments.device
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = arguments.precision != "fp32"
    model = torchvision.models.resnet50().to(device, memory_format=torch.channels_last)
    forward = model
    if arguments.variant in peer.COMPILE_MODES:
        forward = torch.compile(model, mode=peer.COMPILE_MODES[arguments.variant])
    optimizer = torch.optim.SGD(
        model.parameters(), lr=1e-4, momentum=0.9, weight_decay=1e-4, fused=True
    )
    batches = training_batches(arguments)

    def step() -> None:
        images, labels = next(batches)
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=arguments.precision == "bf16"):
            loss = torch.nn.functional.cross_entropy(forward(images), labels)
        torch.autograd.backward(loss)
        optimizer.step()

    return step


def loading_step(arguments: argparse.Namespace) -> Callable[[], object]:
    batches = load(arguments.images, arguments)
    return lambda: next(batches)[0].to(arguments.device, non_blocking=True)


def main() -> None:
    parser = peer.new_parser(__doc__, ["eager", *peer.COMPILE_MODES, "pillow", "tensor"])
    parser.add_argument("--images", type=Path)
    arguments = parser.parse_args()
    peer.measure(loading_step if arguments.images else training_step, arguments)


if __name__ == "__main__":
    main()
