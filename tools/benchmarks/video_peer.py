"""PyTorch's side of the video benchmark. Its input is on the device before the clock starts."""

import argparse
import dataclasses
import itertools
from collections.abc import Callable
from typing import Any

import cdit
import peer
import torch
from torch import Tensor, nn
from torch.nn import functional

GOALS = 4


class DirectAttention(nn.Module):
    """What a MultiheadAttention computes, without its transposed copies of the context."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, tokens: Tensor, context: Tensor, *_: object, **__: object) -> tuple[Tensor]:
        layer, widths = self.layer, [tokens.shape[2], 2 * tokens.shape[2]]
        weights, biases = layer.in_proj_weight.split(widths), layer.in_proj_bias.split(widths)
        queries, pairs = map(functional.linear, [tokens, context], weights, biases)
        extra = torch.cat([layer.bias_k, layer.bias_v], 2)
        pairs = torch.cat([pairs, extra.to(pairs.dtype).expand(len(pairs), 1, -1)], 1)
        parts = [queries, *pairs.chunk(2, 2)]
        q, k, v = (torch.unflatten(x, 2, (layer.num_heads, -1)).transpose(1, 2) for x in parts)
        mixed = functional.scaled_dot_product_attention(q, k, v)
        return (layer.out_proj(mixed.transpose(1, 2).flatten(2)),)


def create_batches(sizes: cdit.Sizes, arguments: argparse.Namespace) -> list[dict[str, Tensor]]:
    if not arguments.data:
        with torch.device(arguments.device):
            return [cdit.random_batch(sizes, arguments.batch, GOALS)]
    # Only this needs torchvision and Pillow.
    import video_windows

    return video_windows.batches(sizes, GOALS, arguments)


def training_step(arguments: argparse.Namespace) -> Callable[[], object]:
    device, sizes = arguments.device, cdit.SIZES[arguments.preset]
    if arguments.data:
        sizes = dataclasses.replace(sizes, channels=3)
    with torch.device(device):
        network = cdit.Cdit(sizes)
        loss = cdit.Loss(network).float()
    for block in network.blocks:
        block.cttn = DirectAttention(block.cttn)
    batches = itertools.cycle(create_batches(sizes, arguments))
    if arguments.variant == "compile-blocks":
        for block in network.blocks:
            block.compile()
    elif arguments.variant in peer.COMPILE_MODES:
        loss.compile(mode=peer.COMPILE_MODES[arguments.variant])
    weights: list[torch.Tensor] = list(network.parameters())
    average = [weight.detach().clone() for weight in weights]
    optimizer = torch.optim.AdamW(weights, lr=8e-5, weight_decay=0, fused=True)

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=arguments.precision == "bf16"):
            squared, bound = loss(next(batches))
        torch.autograd.backward(squared.mean() + bound.mean())
        torch.nn.utils.clip_grad_norm_(weights, 10, foreach=True)
        optimizer.step()
        with torch.no_grad():
            torch._foreach_lerp_(average, weights, 1e-4)

    return step


def main() -> None:
    parser = peer.new_parser(__doc__, ["eager", "compile-blocks", *peer.COMPILE_MODES])
    parser.add_argument("--preset", choices=list(cdit.SIZES), default="cdit_s")
    peer.measure(training_step, parser.parse_args())


if __name__ == "__main__":
    main()
