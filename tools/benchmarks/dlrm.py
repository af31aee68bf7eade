"""Times Trainmark's dcnv2_capped against the same model in PyTorch, on one device."""

import argparse
from pathlib import Path

import harness

PEER = Path(__file__).with_name("dlrm_peer.py")


def contestants(arguments: argparse.Namespace) -> list[str]:
    names = [
        *harness.our_names(arguments, ["graph", "embedding", "adagrad", "cross"]),
        "eager",
        "compile",
    ]
    names += ["compile-graphs"] if arguments.device == "cuda" else []
    return names + (["torchrec", "torchrec-compile"] if arguments.torchrec else [])


def run(name: str, arguments: argparse.Namespace) -> harness.Result:
    if not name.startswith("trainmark"):
        return harness.run_peer(PEER, [name, f"--rows={arguments.rows}"], arguments)
    words = ["--preset=dcnv2_capped", f"model.max_table_rows={arguments.rows}"]
    words += [f"--data={arguments.data}"] if arguments.data else []
    return harness.run_ours(name, words, arguments)


def parse_arguments() -> argparse.Namespace:
    parser = harness.new_parser(__doc__, "a folder with Criteo's train.txt and val.txt")
    parser.add_argument("--rows", type=int, default=200_000, help="the most that a table has")
    parser.add_argument("--torchrec", action="store_true", help="time TorchRec too, on a CPU")
    arguments = harness.parse(parser, batch=(2048, 2048), warmup=(3, 10), steps=(12, 100))
    if arguments.device == "cuda" and arguments.torchrec:
        parser.error("--torchrec is for a CPU")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results = harness.run_all(
        contestants(arguments), lambda name: run(name, arguments), PEER, arguments
    )
    print(f"DLRM-DCNv2 training in {harness.precision_of(arguments)}, batch {arguments.batch}")
    harness.report(results, "samples")
    harness.report_utilisation(results, run("count", arguments))


if __name__ == "__main__":
    main()
