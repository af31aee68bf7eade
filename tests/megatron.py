"""Writes and reads Megatron's pairs of token files."""

import struct
from pathlib import Path

import numpy as np

TYPE_CODES = {"u1": 1, "i1": 2, "i2": 3, "i4": 4, "i8": 5, "u2": 8}


def write_pair(stem, documents, dtype="u2"):
    Path(stem).parent.mkdir(parents=True, exist_ok=True)
    lengths = np.array([len(one) for one in documents], "i4")
    offsets = (np.cumsum(lengths, dtype="i8") - lengths) * np.dtype(dtype).itemsize
    groups = np.arange(len(documents) + 1, dtype="i8")
    header = struct.pack("<9sQBQQ", b"MMIDIDX", 1, TYPE_CODES[dtype], len(lengths), len(groups))
    Path(f"{stem}.idx").write_bytes(b"".join([header, *map(bytes, [lengths, offsets, groups])]))
    Path(f"{stem}.bin").write_bytes(b"".join(np.array(one, dtype).tobytes() for one in documents))


def random_documents(count, longest=60, vocabulary=64, seed=0):
    """Some of them are empty."""
    random = np.random.default_rng(seed)
    return [random.integers(vocabulary, size=random.integers(longest)) for _ in range(count)]
