"""PyTorch's side of the ResNet benchmark. Prints one JSON object, as `bench` would write."""

import argparse
import json
import resource
import time
from collections.abc import Callable

import torch
import torchvision
from torchvision.transforms import v2


def training_step(arguments: argparse.Namespace) -> Callable[[], object]:
    device = arguments.device
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = arguments.precision != "fp32"
    model = torchvision.models.resnet50().to(device, memory_format=torch.channels_last)
    modes = {"compile": "default", "compile-graphs": "reduce-overhead"}
    forward = model
    if arguments.variant in modes:
        forward = torch.compile(model, mode=modes[arguments.variant])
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "variant", choices=["eager", "compile", "compile-graphs", "pillow", "tensor"]
    )
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--precision", choices=["fp32", "bf16"])
    parser.add_argument("--images")
    for count in ["batch", "threads", "warmup", "steps"]:
        parser.add_argument(f"--{count}", type=int, required=True)
    arguments = parser.parse_args()

    torch.set_num_threads(arguments.threads)
    step = loading_step(arguments) if arguments.images else training_step(arguments)
    for _ in range(arguments.warmup):
        step()
    synchronize = torch.get_device_module(arguments.device).synchronize
    synchronize()
    start = time.perf_counter()
    for _ in range(arguments.steps):
        step()
    synchronize()
    seconds = time.perf_counter() - start
    result = {
        "samples_per_second": arguments.steps * arguments.batch / seconds,
        "peak_resident_bytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024,
        "version": torch.__version__,
    }
    if arguments.device == "cuda":
        result["device_name"] = torch.cuda.get_device_name()
        result["peak_device_bytes"] = torch.cuda.max_memory_allocated()
    print(json.dumps(result))


if __name__ == "__main__":
    main()
