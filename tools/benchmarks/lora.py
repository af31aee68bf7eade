"""Times a step of LoRA against PEFT's, on a published model and real examples.

Both sides adapt all seven layers of each block at rank 16, with dropout. They take the same
examples: the first batch of a file, which is padded to its longest row and repeated.
"""

import argparse
import gzip
import itertools
import json
import tempfile
from pathlib import Path

import harness

PEER = Path(__file__).with_name("lora_peer.py")


def write_first_batch(source: Path, batch: int, folder: Path) -> None:
    file = min(source.glob("train*.json*"))
    with gzip.open(file, "rt") if file.suffix == ".gz" else file.open() as lines:
        (folder / "train.jsonl").write_text("".join(itertools.islice(lines, batch)))
    (folder / "val.jsonl").write_text(json.dumps({"input": "not", "output": "read"}))


def run(name: str, arguments: argparse.Namespace) -> harness.Result:
    weights = f"--weights={arguments.weights}"
    if not name.startswith("trainmark"):
        return harness.run_peer(PEER, [name, weights], arguments)
    words = ["--preset=lora", weights, f"--data={arguments.data}"]
    return harness.run_ours(name, words, arguments)


def main() -> None:
    parser = harness.new_parser(__doc__, "a folder whose train.jsonl has inputs and outputs")
    parser.add_argument("--weights", type=harness.folder, required=True)
    arguments = harness.parse(parser, batch=(4, 16), warmup=(1, 5), steps=(3, 20))
    if not arguments.data:
        parser.error("--data is needed")
    names = [*harness.our_names(arguments, ["dropout"]), "eager", "compile-blocks"]
    with tempfile.TemporaryDirectory() as scratch:
        write_first_batch(arguments.data, arguments.batch, Path(scratch))
        arguments.data = Path(scratch)
        results = harness.run_all(names, lambda name: run(name, arguments), PEER, arguments)
    print(f"LoRA in {harness.precision_of(arguments)}, batch {arguments.batch}")
    harness.report(results, "examples")


if __name__ == "__main__":
    main()
