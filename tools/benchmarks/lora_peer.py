"""PEFT's side of the LoRA benchmark. Its batch is on the device before the clock starts."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peer
import peft
import torch
import transformers


def create_batch(arguments: argparse.Namespace) -> tuple[torch.Tensor, torch.Tensor]:
    """Returns tokens and labels. Padding on the right needs no mask, which would cost time."""
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(arguments.weights)
    tokens, labels = [], []
    for line in (arguments.data / "train.jsonl").read_text().splitlines():
        example = json.loads(line)
        prompt = tokenizer(example["input"] + "\n").input_ids
        answer = tokenizer(example["output"], add_special_tokens=False).input_ids
        answer.append(tokenizer.eos_token_id)
        tokens.append(torch.tensor(prompt + answer, device=arguments.device))
        labels.append(torch.tensor([-100] * len(prompt) + answer, device=arguments.device))
    pad = torch.nn.utils.rnn.pad_sequence
    return pad(tokens, batch_first=True), pad(labels, batch_first=True, padding_value=-100)


def training_step(arguments: argparse.Namespace) -> Callable[[], object]:
    in_bf16 = arguments.precision == "bf16"
    base: Any = transformers.AutoModelForCausalLM.from_pretrained(
        arguments.weights, dtype=torch.bfloat16 if in_bf16 else torch.float32, use_cache=False
    )
    config = peft.LoraConfig(r=16, lora_alpha=32, lora_dropout=0.05, target_modules="all-linear")
    model: Any = peft.get_peft_model(base.to(arguments.device), config).train()
    if arguments.variant == "compile-blocks":
        for block in base.model.layers:
            block.compile()
    tokens, labels = create_batch(arguments)
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, lr=1e-4, weight_decay=0, fused=True)

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast(arguments.device, torch.bfloat16, in_bf16):
            loss = model(tokens, labels=labels).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1, foreach=True)
        optimizer.step()

    return step


def main() -> None:
    parser = peer.new_parser(__doc__, ["eager", "compile-blocks"])
    parser.add_argument("--weights", type=Path, required=True)
    peer.measure(training_step, parser.parse_args())


if __name__ == "__main__":
    main()
