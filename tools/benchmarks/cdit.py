"""The conditional diffusion transformer and its loss in PyTorch.

It is the peer of the video benchmark, and the oracle of the workload's tests.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Sizes:
    depth: int = 12
    width: int = 384
    heads: int = 6
    channels: int = 4
    side: int = 28
    patch: int = 2
    frames: int = 4


SIZES = {
    "cdit_s": Sizes(),
    "cdit_b": Sizes(12, 768, 12),
    "cdit_l": Sizes(24, 1024, 16),
    "cdit_xl": Sizes(28, 1152, 16),
}


def modulate(tokens: Tensor, shift: Tensor, scale: Tensor) -> Tensor:
    return functional.layer_norm(tokens, tokens.shape[-1:], eps=1e-6) * (1 + scale) + shift


def modulation(width: int, vectors: int) -> nn.Module:
    return nn.Sequential(nn.SiLU(), nn.Linear(width, vectors * width))


class Embedder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(256, width), nn.SiLU(), nn.Linear(width, width))

    def forward(self, numbers: Tensor) -> Tensor:
        steps = torch.arange(128, dtype=numbers.dtype, device=numbers.device)
        angles = numbers[:, None] * 10000 ** (-steps / 128)
        vectors: Tensor = self.mlp(torch.cat([angles.cos(), angles.sin()], 1))
        return vectors


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.attn = nn.ModuleDict(
            {"qkv": nn.Linear(width, 3 * width), "proj": nn.Linear(width, width)}
        )
        self.cttn = nn.MultiheadAttention(width, heads, add_bias_kv=True, batch_first=True)
        self.mlp = nn.ModuleDict(
            {"fc1": nn.Linear(width, 4 * width), "fc2": nn.Linear(4 * width, width)}
        )
        self.adaLN_modulation = modulation(width, 11)

    def attend_to_self(self, tokens: Tensor) -> Tensor:
        q, k, v = self.attn["qkv"](tokens).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(q, k, v)
        result: Tensor = self.attn["proj"](mixed.transpose(1, 2).flatten(2))
        return result

    def forward(self, h: Tensor, z: Tensor, c: Tensor) -> Tensor:
        b1, s1, g1, bz, sz, b2, s2, g2, b3, s3, g3 = self.adaLN_modulation(c)[:, None].chunk(11, 2)
        h = h + g1 * self.attend_to_self(modulate(h, b1, s1))
        seen = modulate(z, bz, sz)
        h = h + g2 * self.cttn(modulate(h, b2, s2), seen, seen, need_weights=False)[0]
        wide = functional.gelu(self.mlp["fc1"](modulate(h, b3, s3)), approximate="tanh")
        result: Tensor = h + g3 * self.mlp["fc2"](wide)
        return result


class Cdit(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        width, patch = sizes.width, sizes.patch
        tokens = (sizes.side // patch) ** 2
        self.pos_embed = nn.Parameter(0.02 * torch.randn(sizes.frames + 1, tokens, width))
        self.x_embedder = nn.ModuleDict({"proj": nn.Conv2d(sizes.channels, width, patch, patch)})
        self.t_embedder = Embedder(width)
        self.time_embedder = Embedder(width)
        parts = {"x_emb": width // 3, "y_emb": width // 3, "angle_emb": width - width // 3 * 2}
        self.y_embedder = nn.ModuleDict({name: Embedder(part) for name, part in parts.items()})
        self.blocks = nn.ModuleList(Block(width, sizes.heads) for _ in range(sizes.depth))
        outputs = nn.Linear(width, patch * patch * 2 * sizes.channels)
        self.final_layer = nn.ModuleDict(
            {"adaLN_modulation": modulation(width, 2), "linear": outputs}
        )

    def embed(self, frames: Tensor) -> Tensor:
        tokens: Tensor = self.x_embedder["proj"](frames).flatten(2).transpose(1, 2)
        return tokens

    def forward(
        self, noisy: Tensor, timesteps: Tensor, context: Tensor, offsets: Tensor, actions: Tensor
    ) -> Tensor:
        """`context` has a row for each window, and the others one for each goal."""
        h = (self.embed(noisy) + self.pos_embed[-1]).contiguous()
        z = self.embed(context.flatten(0, 1)).reshape(len(context), *self.pos_embed[:-1].shape)
        z = z + self.pos_embed[:-1]
        z = z.flatten(1, 2).repeat_interleave(len(noisy) // len(context), 0)
        parts = [embed(actions[:, i]) for i, embed in enumerate(self.y_embedder.values())]
        c = self.t_embedder(timesteps.to(offsets.dtype)) + self.time_embedder(offsets / 128)
        c = c + torch.cat(parts, 1)
        for block in self.blocks:
            h = block(h, z, c)
        shift, scale = self.final_layer["adaLN_modulation"](c)[:, None].chunk(2, 2)
        tokens = self.final_layer["linear"](modulate(h, shift, scale)).to(noisy.dtype)
        patch, across = self.sizes.patch, self.sizes.side // self.sizes.patch
        squares = tokens.reshape(len(noisy), across, across, patch, patch, -1)
        return torch.einsum("nyxrck->nkyrxc", squares).flatten(4, 5).flatten(2, 3)


def normal_cdf(u: Tensor) -> Tensor:
    return 0.5 * (1 + torch.tanh(math.sqrt(2 / math.pi) * (u + 0.044715 * u**3)))


class Loss(nn.Module):
    """For a network that predicts the noise and learns the variance."""

    table: Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        beta = torch.linspace(1e-4, 0.02, 1000, dtype=torch.float64)
        kept = (1 - beta).cumprod(0)
        before = torch.cat([torch.ones(1), kept[:-1]])
        posterior = beta * (1 - before) / (1 - kept)
        posterior[0] = posterior[1]
        of_clean = beta * before.sqrt() / (1 - kept)
        of_noisy = (1 - before) * (1 - beta).sqrt() / (1 - kept)
        rows = [kept.sqrt(), (1 - kept).sqrt(), of_clean, of_noisy, posterior.log(), beta.log()]
        self.register_buffer("table", torch.stack(rows), persistent=False)

    def forward(self, batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Returns each goal's squared error, and its term of the variational bound."""
        clean, noise, t = batch["goals"], batch["noise"], batch["timesteps"]
        signal, spread, of_clean, of_noisy, least, most = self.table[:, t, None, None, None]
        noisy = signal * clean + spread * noise
        output = self.network(noisy, t, batch["context"], batch["offsets"], batch["actions"])
        guess, v = output.chunk(2, 1)
        log_variance = (v + 1) / 2 * most + (1 - (v + 1) / 2) * least
        mean = of_clean * (noisy - spread * guess.detach()) / signal + of_noisy * noisy
        gap = (of_clean * clean + of_noisy * noisy - mean) ** 2
        divergence = (log_variance - least - 1 + (least.exp() + gap) / log_variance.exp()) / 2
        upper = normal_cdf((clean - mean + 1 / 255) / (log_variance / 2).exp())
        lower = normal_cdf((clean - mean - 1 / 255) / (log_variance / 2).exp())
        chance = torch.where(
            clean < -0.999, upper, torch.where(clean > 0.999, 1 - lower, upper - lower)
        )
        surprise = -chance.clamp_min(1e-12).log()
        bound = torch.where(t == 0, surprise.mean((1, 2, 3)), divergence.mean((1, 2, 3)))
        return ((guess - noise) ** 2).mean((1, 2, 3)), bound / math.log(2)


def random_batch(sizes: Sizes, windows: int, goals: int) -> dict[str, Tensor]:
    frame = (sizes.channels, sizes.side, sizes.side)
    return {
        "context": torch.randn(windows, sizes.frames, *frame),
        "goals": torch.randn(windows * goals, *frame),
        "noise": torch.randn(windows * goals, *frame),
        "timesteps": torch.randint(1000, (windows * goals,)),
        "offsets": torch.randint(-64, 65, (windows * goals,)).float(),
        "actions": torch.randn(windows * goals, 3),
    }
