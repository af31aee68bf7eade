"""diffusers' AutoencoderKL with Stable Diffusion's published weights.

The published file has diffusers' older names. It goes into argv[2]/published, and the same weights
with today's names go into argv[2]/saved.
"""

import sys

import torch
from diffusers import AutoencoderKL
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file

torch.manual_seed(1)
torch.set_grad_enabled(False)
published = f"{sys.argv[2]}/published"
for name in ["config.json", "diffusion_pytorch_model.safetensors"]:
    hf_hub_download("stabilityai/sd-vae-ft-ema", name, local_dir=published)
vae = AutoencoderKL.from_pretrained(published)
vae.save_pretrained(f"{sys.argv[2]}/saved")

images = 2 * torch.rand(2, 3, 32, 48) - 1
latents = torch.randn(2, 4, 4, 6)
posterior = vae.encode(images).latent_dist
scale = vae.config.scaling_factor
tensors = {"images": images, "latents": latents, "decoded": vae.decode(latents / scale).sample}
tensors |= {"mean": scale * posterior.mean, "deviation": scale * posterior.std}
save_file({name: value.contiguous() for name, value in tensors.items()}, sys.argv[1])
