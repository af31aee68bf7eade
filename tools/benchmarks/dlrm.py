"""Times Trainmark's dcnv2_capped against the same model in PyTorch, on one device."""

import argparse
from pathlib import Path

import contest

PEER = Path(__file__).with_name("dlrm_peer.py")


def contestants(arguments: argparse.Namespace) -> list[str]:
    names = [*contest.our_names(arguments, ["graph", "embedding", "adagrad"]), "eager", "compile"]
    names += ["compile-graphs"] if arguments.device == "cuda" else []
    return names + (["torchrec"] if arguments.torchrec else [])


def run(name: str, arguments: argparse.Namespace) -> contest.Result:
    if not name.startswith("trainmark"):
        return contest.run_peer(PEER, [name, f"--rows={arguments.rows}"], arguments)
    words = ["--preset=dcnv2_capped", f"model.max_table_rows={arguments.rows}"]
    return contest.run_ours(name, words, arguments)


def parse_arguments() -> argparse.Namespace:
    parser = contest.new_parser(__doc__)
    parser.add_argument("--rows", type=int, default=200_000, help="the most that a table has")
    parser.add_argument("--torchrec", action="store_true", help="time TorchRec too, on a CPU")
    parser.add_argument("--batch", type=int, default=2048)
    parser.add_argument("--warmup", type=int, help="default: 3, or 10 on a GPU")
    parser.add_argument("--steps", type=int, help="default: 12, or 100 on a GPU")
    arguments = parser.parse_args()
    gpu = arguments.device == "cuda"
    if gpu and arguments.torchrec:
        parser.error("--torchrec is for a CPU")
    arguments.steps = arguments.steps or (100 if gpu else 12)
    if arguments.warmup is None:
        arguments.warmup = 10 if gpu else 3
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results = contest.hold(
        contestants(arguments), lambda name: run(name, arguments), PEER, arguments
    )
    print(f"DLRM-DCNv2 training in {contest.precision_of(arguments)}, batch {arguments.batch}")
    torchrec = results.pop("torchrec", [])
    contest.report(results, "samples")
    if torchrec:
        print("\nAgainst TorchRec")
        contest.report({"trainmark": results["trainmark"], "torchrec": torchrec}, "samples")


if __name__ == "__main__":
    main()
