"""transformers' Llama in doubles: for each case its weights, logits, loss and gradients."""

import sys

import torch
import transformers
from safetensors.torch import save_file

SCALED = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
CASES = {"tied": (True, {"rope_type": "default", "rope_theta": 500.0}), "scaled": (False, SCALED)}

torch.manual_seed(1)
tensors = {"tokens": torch.randint(80, (3, 101))}
for case, (tied, rope) in CASES.items():
    config = transformers.LlamaConfig(
        vocab_size=80,
        hidden_size=192,
        intermediate_size=112,
        num_hidden_layers=3,
        num_attention_heads=6,
        num_key_value_heads=2,
        rms_norm_eps=1e-3,
        tie_word_embeddings=tied,
        rope_parameters=rope,
    )
    model = transformers.LlamaForCausalLM(config)
    for name, weight in model.named_parameters():
        weight.data += 0.08 * torch.randn_like(weight)
        tensors[f"{case}/weights/{name}"] = weight.detach().clone()
    output = model.double()(tensors["tokens"], labels=tensors["tokens"])
    output.loss.backward()
    tensors[f"{case}/logits"] = output.logits[:, :-1].flatten(0, 1)
    tensors[f"{case}/loss"] = output.loss
    tensors |= {f"{case}/gradients/{name}": one.grad for name, one in model.named_parameters()}
save_file({name: value.detach().contiguous() for name, value in tensors.items()}, sys.argv[1])
