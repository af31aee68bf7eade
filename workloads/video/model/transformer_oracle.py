"""A small transformer in doubles: its weights, a batch, its output, its losses and gradients."""

import sys

import torch
from safetensors.torch import save_file

sys.path.insert(0, "tools/benchmarks")
import cdit  # noqa: E402

torch.manual_seed(1)
sizes = cdit.Sizes(depth=2, width=80, heads=5, channels=4, side=12, patch=2, frames=3)
network = cdit.Cdit(sizes)
with torch.no_grad():
    for weight in network.parameters():
        weight += 0.02 * torch.randn_like(weight)
batch = cdit.random_batch(sizes, windows=3, goals=2)
batch["timesteps"][:3] = torch.tensor([0, 1, 999])
tensors = {f"weights/{name}": value.clone() for name, value in network.state_dict().items()} | batch

exact = {name: one.double() if one.is_floating_point() else one for name, one in batch.items()}
squared, bound = cdit.Loss(network).double()(exact)
(squared.mean() + bound.mean()).backward()
conditions = [exact[name] for name in ["timesteps", "context", "offsets", "actions"]]
tensors |= {"output": network(exact["goals"], *conditions), "squared": squared, "bound": bound}
tensors |= {f"gradients/{name}": value.grad for name, value in network.named_parameters()}
save_file({name: value.detach().contiguous() for name, value in tensors.items()}, sys.argv[1])
