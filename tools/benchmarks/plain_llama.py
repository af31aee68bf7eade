"""Llama in plain PyTorch, for a machine without transformers. Its tensors have the same names."""

import dataclasses

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclasses.dataclass(frozen=True)
class Sizes:
    length: int
    width: int
    heads: int
    groups: int
    mlp_width: int
    vocabulary: int
    tied: bool
    depth: int = 2


def linears(**shapes: tuple[int, int]) -> nn.ModuleDict:
    return nn.ModuleDict({name: nn.Linear(*shape, bias=False) for name, shape in shapes.items()})


def rotate(heads: Tensor, angles: Tensor) -> Tensor:
    x, y = heads.chunk(2, -1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([x * cos - y * sin, y * cos + x * sin], -1).to(heads.dtype)


class Block(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        width, inner = sizes.width, sizes.mlp_width
        shared = (width, width // sizes.heads * sizes.groups)
        square = (width, width)
        self.input_layernorm = nn.RMSNorm(width, 1e-6)
        self.self_attn = linears(q_proj=square, k_proj=shared, v_proj=shared, o_proj=square)
        self.post_attention_layernorm = nn.RMSNorm(width, 1e-6)
        self.mlp = linears(
            gate_proj=(width, inner), up_proj=(width, inner), down_proj=(inner, width)
        )

    def forward(self, x: Tensor, angles: Tensor) -> Tensor:
        h = self.input_layernorm(x)
        q, k, v = (
            self.self_attn[name](h).unflatten(2, (-1, 2 * angles.shape[1])).transpose(1, 2)
            for name in ["q_proj", "k_proj", "v_proj"]
        )
        mixed = functional.scaled_dot_product_attention(
            rotate(q, angles), rotate(k, angles), v, is_causal=True, enable_gqa=True
        )
        x = x + self.self_attn["o_proj"](mixed.transpose(1, 2).flatten(2))
        h = self.post_attention_layernorm(x)
        gated = functional.silu(self.mlp["gate_proj"](h)) * self.mlp["up_proj"](h)
        return torch.add(x, self.mlp["down_proj"](gated))


class Llama(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.embed_tokens = nn.Embedding(sizes.vocabulary, sizes.width)
        self.layers = nn.ModuleList(Block(sizes) for _ in range(sizes.depth))
        self.norm = nn.RMSNorm(sizes.width, 1e-6)
        self.lm_head = nn.Linear(sizes.width, sizes.vocabulary, bias=False)
        nn.init.normal_(self.embed_tokens.weight, std=0.02)
        if sizes.tied:
            self.lm_head.weight = self.embed_tokens.weight
        half = sizes.width // sizes.heads // 2
        self.angles = torch.outer(torch.arange(sizes.length), 1e4 ** (-torch.arange(half) / half))

    def forward(self, tokens: Tensor, labels: Tensor) -> Tensor:
        x = self.embed_tokens(tokens)
        for block in self.layers:
            x = block(x, self.angles)
        logits = self.lm_head(self.norm(x)).float()
        return functional.cross_entropy(logits.flatten(0, 1), labels.flatten())
