"""PyTorch's side of the video benchmark. Generated input stays on the device."""

import argparse
import dataclasses
import itertools
from collections.abc import Callable

import cdit
import peer
import torch
import video_windows

GOALS = 4


def training_step(arguments: argparse.Namespace) -> Callable[[], object]:
    device, sizes = arguments.device, cdit.SIZES[arguments.preset]
    if arguments.data:
        sizes = dataclasses.replace(sizes, channels=3)
    with torch.device(device):
        network = cdit.Cdit(sizes)
        loss = cdit.Loss(network).float()
        generated = itertools.repeat(cdit.random_batch(sizes, arguments.batch, GOALS))
    batches = video_windows.batches(sizes, GOALS, arguments) if arguments.data else generated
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
