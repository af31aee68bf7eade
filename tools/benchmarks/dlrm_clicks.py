"""The input of the DLRM benchmark's peer, which is all on the device before the clock starts."""

import argparse
import gzip
import itertools
from typing import NamedTuple

import torch

COUNTS = 13
MULTI_HOT = [3, 2, 1, 2, 6, 1, 1, 1, 1, 7, 3, 8, 1, 6, 9, 5, 1, 1, 1, 12, 100, 27, 10, 3, 1, 1]


class Clicks(NamedTuple):
    dense: torch.Tensor
    ids: list[torch.Tensor]  # For each table, [N, its bag's size].
    labels: torch.Tensor


def generate(rows: list[int], arguments: argparse.Namespace) -> list[Clicks]:
    batch = arguments.batch
    with torch.device(arguments.device):
        ids = [torch.randint(size, (batch, bag)) for size, bag in zip(rows, MULTI_HOT, strict=True)]
        return [Clicks(4 * torch.rand(batch, COUNTS), ids, (torch.rand(batch) < 0.3).float())]


def bags_of(words: tuple[str, ...], size: int, bag: int) -> torch.Tensor:
    """As in MLPerf: ids are numbered as they appear, and each brings the same random others."""
    numbers: dict[str, int] = {}
    first = torch.tensor([(numbers.setdefault(word, len(numbers)) + 2) % size for word in words])
    return torch.cat([first[:, None], torch.randint(size, (size, bag - 1))[first]], 1)


def read(rows: list[int], arguments: argparse.Namespace) -> list[Clicks]:
    """The first batches of train.txt, which is between tabs and may be gzipped."""
    path, batch = min(arguments.data.glob("train.txt*")), arguments.batch
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        lines = list(itertools.islice(file, batch * (arguments.warmup + arguments.steps)))
    columns = list(zip(*(line.rstrip("\n").split("\t") for line in lines), strict=True))
    with torch.device(arguments.device):
        numbers = torch.tensor(
            [[float(x or 0) for x in column] for column in columns[: 1 + COUNTS]]
        )
        ids = list(map(bags_of, columns[1 + COUNTS :], rows, MULTI_HOT))
    dense = (numbers[1:].T.clamp_min(-2) + 3).log().contiguous()
    parts = [slice(end - batch, end) for end in range(batch, len(lines) + 1, batch)]
    return [Clicks(dense[part], [own[part] for own in ids], numbers[0, part]) for part in parts]
