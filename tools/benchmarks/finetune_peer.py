"""Fine-tunes a ResNet in PyTorch by the recipe of our preset `finetune`, and prints its top-1."""

import argparse
import json
import math
import time
from pathlib import Path

import harness
import torch
import torchvision
from safetensors.torch import load_file
from torchvision.transforms import v2

# These repeat workloads/resnet/presets/finetune.textproto.
BATCH = 16
SIZE = 128  # For images as small as CIFAR's.
EPOCHS = 10
PEAK_RATE = 0.02
TRUST = 0.01
MOMENTUM = 0.9
HEAD_FACTOR = 100
MIN_CROP_AREA = 0.5
LABEL_SMOOTHING = 0.1

Loader = torch.utils.data.DataLoader[tuple[torch.Tensor, torch.Tensor]]


def load(folder: Path, training: bool) -> Loader:
    crop = (
        [v2.RandomResizedCrop(SIZE, scale=(MIN_CROP_AREA, 1)), v2.RandomHorizontalFlip()]
        if training
        else [v2.Resize(round(SIZE / 0.875)), v2.CenterCrop(SIZE)]
    )
    scale = [v2.PILToTensor(), v2.ToDtype(torch.float32, scale=True)]
    normalize = v2.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    images = torchvision.datasets.ImageFolder(folder, v2.Compose([*crop, *scale, normalize]))
    return torch.utils.data.DataLoader(images, BATCH, shuffle=training)


def rate_at(step: int, steps_per_epoch: int) -> float:
    progress = max(step / steps_per_epoch - 1, 0) / (EPOCHS - 1)
    return PEAK_RATE * min((step + 1) / steps_per_epoch, (1 + math.cos(math.pi * progress)) / 2)


def lars_step(model: torch.nn.Module, velocities: dict[str, torch.Tensor], rate: float) -> None:
    """PyTorch has no LARS. This is MLPerf's, where the rate enters the velocity."""
    with torch.no_grad():
        for name, value in model.named_parameters():
            assert value.grad is not None
            scale = rate * (HEAD_FACTOR if name == "fc.weight" else 1)
            if value.dim() > 1:
                scale *= TRUST * float(value.norm() / value.grad.norm())
            velocity = velocities.setdefault(name, torch.zeros_like(value))
            value.sub_(velocity.mul_(MOMENTUM).add_(value.grad, alpha=scale))


def top1(model: torch.nn.Module, batches: Loader) -> float:
    with torch.no_grad():
        hits = torch.cat([model(images).argmax(1) == labels for images, labels in batches])
    return float(hits.float().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=harness.folder, required=True, help="timm's ResNet-18")
    parser.add_argument("--data", type=harness.folder, required=True, help="with train/ and val/")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    torch.manual_seed(arguments.seed)
    training, validation = load(arguments.data / "train", True), load(arguments.data / "val", False)
    model = torchvision.models.resnet18(norm_layer=torchvision.ops.FrozenBatchNorm2d)
    model.load_state_dict(load_file(arguments.weights / "model.safetensors"))
    model.fc = torch.nn.Linear(512, len(list((arguments.data / "train").iterdir())))
    torch.nn.init.normal_(model.fc.weight, std=0.01)
    torch.nn.init.zeros_(model.fc.bias)
    model.to(memory_format=torch.channels_last)
    velocities: dict[str, torch.Tensor] = {}
    native = "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    start, accuracies = time.monotonic(), []
    for epoch in range(EPOCHS):
        for step, (images, labels) in enumerate(training, epoch * len(training)):
            with torch.autocast("cpu", enabled=native):
                loss = torch.nn.functional.cross_entropy(
                    model(images), labels, label_smoothing=LABEL_SMOOTHING
                )
            model.zero_grad()
            torch.autograd.backward(loss)
            lars_step(model, velocities, rate_at(step, len(training)))
        if epoch % 2 == 1:
            with torch.autocast("cpu", enabled=native):
                accuracies.append(top1(model, validation))
    print(json.dumps({"top1": max(accuracies), "seconds": time.monotonic() - start}))


if __name__ == "__main__":
    main()
