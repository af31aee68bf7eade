"""Times `llama prepare` against the tokenizers library on the same cores.

Trainmark's time is that of the whole program, which also reads JSON and writes its cache. The
library's time is only that of its fastest call, on texts that are in memory.
"""

import argparse
import gzip
import json
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import harness
import tokenizers


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def time_ours(texts: list[str], arguments: argparse.Namespace) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        data.mkdir()
        (data / "train.jsonl").write_text("\n".join(json.dumps({"text": one}) for one in texts))
        (data / "val.txt").write_text("Not timed. " * 50)
        command = [arguments.binary, "prepare", f"--data={data}", f"--cache={scratch}/cache"]
        command += [f"input.tokenizer={arguments.tokenizer}", f"threads={arguments.threads}"]
        return seconds_for(lambda: harness.output_of(command))


def compare(title: str, texts: list[str], arguments: argparse.Namespace) -> None:
    peer = tokenizers.Tokenizer.from_file(str(arguments.tokenizer / "tokenizer.json"))
    rounds = [
        (time_ours(texts, arguments), seconds_for(lambda: peer.encode_batch_fast(texts)))
        for _ in range(arguments.rounds)
    ]
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    print(f"{title}, {megabytes:.1f} MB: trainmark {ours:.2f} s, tokenizers {theirs:.2f} s", end="")
    print(f", {theirs / ours:.2f}x its speed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath, help="Trainmark's program")
    parser.add_argument("--tokenizer", type=harness.folder, required=True)
    parser.add_argument("--data", type=harness.folder, required=True, help="a folder like C4's")
    parser.add_argument("--copies", type=int, default=16, help="how often to repeat the texts")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    with gzip.open(min(arguments.data.glob("*train*.json*.gz"))) as lines:
        texts = [json.loads(line)["text"] for line in lines]
    compare("documents", texts * arguments.copies, arguments)
    for megabytes in [1, 2, 4, 8]:
        letters = random.Random(1).choices("etaoinshr", k=megabytes * 10**6)
        compare("one word", ["".join(letters)], arguments)


if __name__ == "__main__":
    main()
