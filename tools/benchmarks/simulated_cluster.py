"""Makes up the measurements that `trainmark accept` would record on a cluster of GPUs."""

import random
from collections.abc import Callable
from typing import Any

ROUNDS = 10
STEPS_IN_ROUND = 25
COMPUTE_SECONDS = 0.08

# Standard deviations, as shares of a step.
CHIP_SPREAD = 0.005  # Lasting, of each GPU.
HOST_SPREAD = 0.003  # Lasting, of the eight GPUs of a host.
SHARED_DRIFT = 0.02  # Of all ranks in one round.
ROUND_NOISE = 0.01
# A hiccup of the operating system, which costs 50 ms on average.
HICCUPS_PER_STEP = 0.001

# The factor on a rank's compute in a round, counted through both phases.
Slowdown = Callable[[int, int], float]


def simulate(ranks: int, seed: int = 0, slowdown: Slowdown = lambda *_: 1) -> dict[str, Any]:
    draw = random.Random(seed)
    hosts = [draw.gauss(1, HOST_SPREAD) for _ in range(0, ranks, 8)]
    chips = [hosts[rank // 8] * draw.gauss(1, CHIP_SPREAD) for rank in range(ranks)]

    def compute(rank: int, round_: int) -> float:
        struck = draw.random() < HICCUPS_PER_STEP * STEPS_IN_ROUND
        hiccup = draw.expovariate(1 / 0.05) / STEPS_IN_ROUND if struck else 0
        noise = draw.gauss(1, ROUND_NOISE)
        return COMPUTE_SECONDS * chips[rank] * slowdown(rank, round_) * noise + hiccup

    steps: list[list[list[float]]] = [[] for _ in range(ranks)]
    for round_ in range(2 * ROUNDS):
        drift = draw.gauss(1, SHARED_DRIFT)
        local = [(draw.expovariate(1e4), drift * compute(rank, round_)) for rank in range(ranks)]
        whole = max(map(sum, local)) + 0.002
        for own, parts in zip(steps, local, strict=True):
            own.append([*parts, whole - sum(parts) if round_ >= ROUNDS else 0])

    seats = [
        {"host": f"gpu{rank // 8:03}.example", "device": f"cuda:{rank % 8}", "device_name": "Card"}
        for rank in range(ranks)
    ]
    trial = {
        "workload": "resnet",
        "work": {"preset": "imagenet", "samples_per_rank": 256},
        "environment": {"ranks": seats},
        "checksums": [["0123456789abcdef"] * 2 for _ in range(ranks)],
        "alone": [own[:ROUNDS] for own in steps],
        "together": [own[ROUNDS:] for own in steps],
        "bandwidth": {"all_reduce": 3e11, "all_to_all": 4e10},
    }
    return {"format_version": 1, "trials": [trial]}
