"""Makes up the measurements that `trainmark accept` would record on a cluster of GPUs."""

import itertools
import random
from collections.abc import Callable
from typing import Any

ROUNDS = 10
STEPS_IN_ROUND = 25
COMPUTE_SECONDS = 0.08
PERIODS = 120
CARD = "NVIDIA H100 80GB HBM3"
RATES = {"matrix_product": 7e14, "memory": 3e12, "host_to_device": 5.2e10, "device_to_host": 5.2e10}

# Standard deviations, as shares of a step.
CHIP_SPREAD = 0.005  # Lasting, of each GPU.
HOST_SPREAD = 0.003  # Lasting, of the eight GPUs of a host.
SHARED_DRIFT = 0.02  # Of all ranks in one round.
ROUND_NOISE = 0.01
LINK_NOISE = 0.03
# A hiccup of the operating system, which costs 50 ms on average.
HICCUPS_PER_STEP = 0.001

# The factor on a rank's compute in a round, counted through both phases.
Slowdown = Callable[[int, int], float]
# The factor on the bandwidth between two ranks.
LinkSpeed = Callable[[int, int], float]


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
        {"host": f"gpu{rank // 8:03}.example", "device": f"cuda:{rank % 8}", "device_name": CARD}
        for rank in range(ranks)
    ]
    trial = {
        "workload": "resnet",
        "work": {"preset": "imagenet", "samples_per_rank": 256},
        "environment": {"ranks": seats},
        "rates": [{name: rate / chip for name, rate in RATES.items()} for chip in chips],
        "contention": [0] * ranks,
        "checksums": [["0123456789abcdef"] * 2 for _ in range(ranks)],
        "alone": [own[:ROUNDS] for own in steps],
        "together": [own[ROUNDS:] for own in steps],
        "bandwidth": {"all_reduce": 3e11, "all_to_all": 4e10},
    }
    return {"format_version": 1, "trials": [trial]}


def simulate_links(hosts: int, seed: int = 0, speed: LinkSpeed = lambda *_: 1) -> dict[str, Any]:
    """Returns a cluster of `hosts`, a power of two, whose links were tested in up to 31 rounds."""
    draw = random.Random(seed)
    pairs = [
        (8 * host + a, 8 * host + b, 3.6e11)
        for host in range(hosts)
        for a, b in itertools.combinations(range(8), 2)
    ]
    for offset in range(1, hosts, max(hosts // 31, 1))[:31]:
        pairs += [
            (8 * host + card, 8 * (host ^ offset) + card, 4.5e10)
            for host in range(hosts)
            for card in range(8)
            if host < host ^ offset
        ]
    measurements = simulate(8 * hosts, seed)
    measurements["trials"][0]["links"] = [
        [a, b, round(rate * speed(a, b) * draw.gauss(1, LINK_NOISE)), 0] for a, b, rate in pairs
    ]
    return measurements


def simulate_burn_in(
    ranks: int, seconds: float, slowdown: Slowdown = lambda *_: 1
) -> dict[str, Any]:
    """Returns a cluster after a burn-in. `slowdown` takes a rank and a period."""
    draw = random.Random(0)
    periods = []
    for period in range(PERIODS):
        compute = [
            COMPUTE_SECONDS * slowdown(rank, period) * draw.gauss(1, ROUND_NOISE)
            for rank in range(ranks)
        ]
        whole = max(compute) + 0.002
        rows = [[1e-4, own, whole - own, 0, 60, 650, 1980, 0] for own in compute]
        periods.append({"seconds": seconds * (period + 1) / PERIODS, "ranks": rows})
    measurements = simulate(ranks)
    measurements["trials"][0]["periods"] = periods
    measurements["trials"][0]["burn_in"] = {
        "planned_seconds": seconds,
        "seconds": seconds,
        "checks": PERIODS,
        "wrong_checks": [],
        "checkpoints": [],
        "goodput": {"share": 1, "seconds": {"kept_steps": seconds}},
    }
    return measurements
