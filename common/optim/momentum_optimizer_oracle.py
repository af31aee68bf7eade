"""Three steps of torch.optim.SGD, and of LARS written out from MLPerf's formula, in doubles."""

import sys

import torch
from safetensors.torch import save_file

MOMENTUM, DECAY, TRUST = 0.9, 0.01, 0.02
RATES = [0.5, 2.0, 0.25]


def sgd(weight, gradients):
    decay = DECAY if weight.dim() > 1 else 0
    optimizer = torch.optim.SGD([weight], momentum=MOMENTUM, weight_decay=decay)
    for rate, gradient in zip(RATES, gradients, strict=True):
        optimizer.param_groups[0]["lr"] = rate
        weight.grad = gradient.clone()
        optimizer.step()
    return weight


def lars(weight, gradients):
    decay = DECAY if weight.dim() > 1 else 0
    velocity = torch.zeros_like(weight)
    for rate, gradient in zip(RATES, gradients, strict=True):
        ratio = 1.0
        if weight.dim() > 1 and weight.norm() > 0 and gradient.norm() > 0:
            ratio = TRUST * weight.norm() / (gradient.norm() + decay * weight.norm())
        velocity = MOMENTUM * velocity - rate * ratio * (gradient + decay * weight)
        weight = weight + velocity
    return weight


torch.manual_seed(0)
starts = {
    "large": torch.randn(301, 130),
    "bias": torch.randn(7),
    "zero_weight": torch.zeros(3, 5),
    "zero_gradient": torch.randn(3, 5),
}
tensors = {"rates": torch.tensor(RATES)}
for name, start in starts.items():
    gradients = torch.randn(len(RATES), *start.shape) * (name != "zero_gradient")
    tensors[f"start/{name}"] = start
    tensors[f"gradients/{name}"] = gradients
    tensors[f"sgd/{name}"] = sgd(start.double(), gradients.double())
    tensors[f"lars/{name}"] = lars(start.double(), gradients.double())

# The bias has twice the rate and a decay of its own, under a schedule that halves the rate.
weights = {name: starts[name].double() for name in ["large", "bias"]}
groups = [{"params": weights["large"]}, {"params": weights["bias"], "lr": 1, "weight_decay": 0.5}]
optimizer = torch.optim.SGD(groups, lr=0.5, momentum=MOMENTUM, weight_decay=DECAY)
schedule = torch.optim.lr_scheduler.MultiStepLR(optimizer, [1, 2], gamma=0.5)
for step in range(3):
    for name, weight in weights.items():
        weight.grad = tensors[f"gradients/{name}"][step].double()
    optimizer.step()
    schedule.step()
tensors |= {f"groups/{name}": weight for name, weight in weights.items()}
save_file(tensors, sys.argv[1])
