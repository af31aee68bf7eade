"""PyTorch's side of the Llama benchmark. Its input is on the device before the clock starts.

The model is transformers' LlamaForCausalLM, or for the variants that start with "plain" the same
model in plain PyTorch.
"""

import argparse
import dataclasses
import itertools
from collections.abc import Callable
from typing import Any

import peer
import plain_llama
import torch
from plain_llama import Sizes

SIZES = {
    "tiny": Sizes(32, 64, 2, 1, 128, 64, tied=False),
    "smollm2_135m": Sizes(1024, 576, 9, 3, 1536, 49152, tied=True),
    "llama31_8b": Sizes(8192, 4096, 32, 8, 14336, 128256, tied=False),
}


class TransformersLlama(torch.nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        # Only this needs transformers.
        import transformers

        settings: dict[str, Any] = {
            "vocab_size": sizes.vocabulary,
            "hidden_size": sizes.width,
            "intermediate_size": sizes.mlp_width,
            "num_hidden_layers": sizes.depth,
            "num_attention_heads": sizes.heads,
            "num_key_value_heads": sizes.groups,
            "max_position_embeddings": sizes.length,
            "tie_word_embeddings": sizes.tied,
            "use_cache": False,
            "attn_implementation": "sdpa",
        }
        self.inner: Any = transformers.LlamaForCausalLM(transformers.LlamaConfig(**settings))

    @property
    def layers(self) -> Any:
        return self.inner.model.layers

    def forward(self, tokens: torch.Tensor, labels: torch.Tensor) -> Any:
        return self.inner(tokens, labels=labels, shift_labels=labels).loss


def create_batches(sizes: Sizes, arguments: argparse.Namespace) -> torch.Tensor:
    shape = torch.Size([arguments.warmup + arguments.steps, arguments.batch, sizes.length + 1])
    if not arguments.data:
        return torch.randint(sizes.vocabulary, shape, device=arguments.device)
    file = min(arguments.data.glob("*.bin"))
    tokens = torch.from_file(str(file), size=shape.numel(), dtype=torch.uint16)
    return tokens.view(shape).long().to(arguments.device)


def training_step(arguments: argparse.Namespace) -> Callable[[], object]:
    sizes = dataclasses.replace(SIZES[arguments.preset], depth=arguments.depth)
    plain = arguments.variant.startswith("plain")
    with torch.device(arguments.device):
        model: Any = plain_llama.Llama(sizes) if plain else TransformersLlama(sizes)
    if arguments.variant.endswith("compile-blocks"):
        for block in model.layers:
            block.compile()
    elif arguments.variant.endswith("compile"):
        model.compile()
    batches = itertools.cycle(create_batches(sizes, arguments))
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4, betas=(0.9, 0.95), fused=True)

    def step() -> None:
        tokens = next(batches)
        optimizer.zero_grad()
        with torch.autocast(arguments.device, torch.bfloat16, arguments.precision == "bf16"):
            loss = model(tokens[:, :-1], tokens[:, 1:].contiguous())
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1, foreach=True)
        optimizer.step()

    return step


def main() -> None:
    modes = ["eager", "compile-blocks", "compile"]
    parser = peer.new_parser(__doc__, modes + [f"plain-{mode}" for mode in modes])
    parser.add_argument("--preset", choices=list(SIZES), required=True)
    parser.add_argument("--depth", type=int, required=True)
    peer.measure(training_step, parser.parse_args())


if __name__ == "__main__":
    main()
