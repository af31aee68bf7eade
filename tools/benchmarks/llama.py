"""Times Trainmark's Llama against transformers' LlamaForCausalLM, on one device.

A step has the forward and backward passes, clipping and AdamW. A CPU times the whole of
SmolLM2-135M. A GPU times eight of Llama 3.1 8B's blocks with its embedding and head, which is what
PyTorch should fit in 80 GB. Without transformers, the peer is the same model in plain PyTorch.
"""

import argparse
import importlib.util
from pathlib import Path

import harness

PEER = Path(__file__).with_name("llama_peer.py")


def contestants(arguments: argparse.Namespace) -> list[str]:
    paths = ["graph", "rms_norm", "swiglu", "rope", "cross_entropy", "weight_gradient", "adamw"]
    prefix = "" if importlib.util.find_spec("transformers") else "plain-"
    peers = [prefix + mode for mode in ["eager", "compile-blocks", "compile"]]
    return harness.our_names(arguments, paths) + peers


def run(name: str, arguments: argparse.Namespace) -> harness.Result:
    preset = f"--preset={arguments.preset}"
    if not name.startswith("trainmark"):
        return harness.run_peer(PEER, [name, preset, f"--depth={arguments.depth}"], arguments)
    words = [preset, f"model.depth={arguments.depth}", "accumulation_steps=1"]
    data = [f"--data={arguments.data}"] if arguments.data else []
    return harness.run_ours(name, words + data, arguments)


def parse_arguments() -> argparse.Namespace:
    parser = harness.new_parser(__doc__, "a folder with a .bin and .idx of 16-bit tokens")
    parser.add_argument("--preset", choices=["tiny", "smollm2_135m", "llama31_8b"])
    arguments = harness.parse(parser, batch=(2, 1), warmup=(1, 5), steps=(2, 20), depth=(30, 8))
    arguments.preset = arguments.preset or {"cpu": "smollm2_135m"}.get(
        arguments.device, "llama31_8b"
    )
    return arguments


def main() -> None:
    arguments = parse_arguments()
    results = harness.run_all(
        contestants(arguments), lambda name: run(name, arguments), PEER, arguments
    )
    precision = harness.precision_of(arguments)
    print(f"{arguments.depth} blocks of {arguments.preset} in {precision}, batch {arguments.batch}")
    harness.report(results, "sequences")
    ours = results["trainmark"][-1]
    print(f"trainmark: {ours['tokens_per_second']:.0f} tokens/s in the last round", end=", ")
    print(f"{ours['flop_utilisation']:.0%} of a large matrix product's rate")


if __name__ == "__main__":
    main()
