"""PyTorch's side of the ResNet benchmark."""

import argparse
from collections.abc import Callable

import peer
import torch
import torchvision
from torchvision.transforms import v2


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
    images = torch.randn(arguments.batch, 3, 224, 224).to(device, memory_format=torch.channels_last)
    labels = torch.randint(1000, (arguments.batch,), device=device)

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=arguments.precision == "bf16"):
            loss = torch.nn.functional.cross_entropy(forward(images), labels)
        torch.autograd.backward(loss)
        optimizer.step()

    return step


def decode(path: str) -> torch.Tensor:
    image: torch.Tensor = torchvision.io.decode_image(path, torchvision.io.ImageReadMode.RGB)
    return image


def loading_step(arguments: argparse.Namespace) -> Callable[[], object]:
    # Both variants stop at bytes, as Trainmark's loader does.
    crop = v2.Compose([v2.RandomResizedCrop(224), v2.RandomHorizontalFlip(), v2.PILToTensor()])
    reader = {"loader": decode} if arguments.variant == "tensor" else {}
    images = torchvision.datasets.ImageFolder(arguments.images, crop, **reader)
    endless = torch.utils.data.RandomSampler(images, replacement=True, num_samples=2**40)
    batches = iter(
        torch.utils.data.DataLoader(
            images,
            arguments.batch,
            sampler=endless,
            num_workers=arguments.threads,
            pin_memory=arguments.device == "cuda",
        )
    )
    return lambda: next(batches)[0].to(arguments.device, non_blocking=True)


def main() -> None:
    parser = peer.new_parser(__doc__, ["eager", *peer.COMPILE_MODES, "pillow", "tensor"])
    parser.add_argument("--images")
    arguments = parser.parse_args()
    peer.measure(loading_step if arguments.images else training_step, arguments)


if __name__ == "__main__":
    main()
