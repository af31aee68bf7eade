"""diffusers' AutoencoderKL at Stable Diffusion's size, with random weights, saved in argv[2]."""

import sys

import torch
from diffusers import AutoencoderKL
from safetensors.torch import save_file

torch.manual_seed(1)
torch.set_grad_enabled(False)
vae = AutoencoderKL(
    down_block_types=["DownEncoderBlock2D"] * 4,
    up_block_types=["UpDecoderBlock2D"] * 4,
    block_out_channels=[128, 256, 512, 512],
    layers_per_block=2,
)
for weight in vae.parameters():
    if weight.dim() == 1:
        weight += 0.2 * torch.randn_like(weight)
vae.save_pretrained(sys.argv[2])

older = {}
for name, value in vae.state_dict().items():
    names = {"to_q": "query", "to_k": "key", "to_v": "value", "to_out.0": "proj_attn"}
    for new, old in names.items():
        name = name.replace(new, old)
    older[name] = value
save_file(older, f"{sys.argv[2]}/older.safetensors")

images = 2 * torch.rand(2, 3, 32, 48) - 1
latents = torch.randn(2, 4, 4, 6)
posterior = vae.encode(images).latent_dist
scale = vae.config.scaling_factor
tensors = {"images": images, "latents": latents, "decoded": vae.decode(latents / scale).sample}
tensors |= {"mean": scale * posterior.mean, "deviation": scale * posterior.std}
save_file({name: value.contiguous() for name, value in tensors.items()}, sys.argv[1])
