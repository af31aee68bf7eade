"""diffusers' schedule, and what its samplers make of a made-up denoiser with given noise."""

import sys

import numpy as np
import torch
from diffusers import DDIMScheduler, DDPMScheduler
from safetensors.torch import save_file

STEPS = 12
SHAPE = (2, 3, 4, 4)


def denoise(noisy, timestep):
    """A prediction, and then the variance's channels."""
    return torch.cat([torch.tanh(noisy + timestep / 999), torch.cos(noisy)], 1)


def ancestral(prediction, learned, clip):
    variance = "learned_range" if learned else "fixed_small"
    scheduler = DDPMScheduler(
        prediction_type=prediction,
        variance_type=variance,
        clip_sample=clip,
        timestep_spacing="linspace",
    )
    scheduler.set_timesteps(STEPS)
    generator = torch.Generator().manual_seed(1)
    x = torch.randn(SHAPE, generator=generator)
    for t in scheduler.timesteps:
        x = scheduler.step(denoise(x, t)[:, : 6 if learned else 3], t, x, generator).prev_sample
    return x


def ddim(prediction, clip):
    # Its steps are always equally long, so it is given the respaced schedule as a whole one.
    timesteps = np.linspace(0, 999, STEPS).round().astype(int)
    kept = DDPMScheduler().alphas_cumprod.double()[timesteps]
    betas = 1 - kept / torch.cat([torch.ones(1), kept[:-1]])
    scheduler = DDIMScheduler(
        STEPS, trained_betas=betas.numpy(), prediction_type=prediction, clip_sample=clip
    )
    scheduler.set_timesteps(STEPS)
    x = torch.randn(SHAPE, generator=torch.Generator().manual_seed(1))
    for i in scheduler.timesteps:
        output = denoise(x, timesteps[i])[:, :3]
        x = scheduler.step(output, i, x, use_clipped_model_output=True).prev_sample
    return x


generator = torch.Generator().manual_seed(1)
respaced = DDPMScheduler(timestep_spacing="linspace")
respaced.set_timesteps(250)
tensors = {
    "noise": torch.stack([torch.randn(SHAPE, generator=generator) for _ in range(STEPS)]),
    "kept": respaced.alphas_cumprod,
    "timesteps": respaced.timesteps.flip(0),
}
for ours, theirs in {"noise": "epsilon", "clean": "sample"}.items():
    for space, clip in {"pixels": True, "latents": False}.items():
        tensors[f"{ours} {space} ddim"] = ddim(theirs, clip)
        tensors[f"{ours} {space} ancestral"] = ancestral(theirs, False, clip)
        tensors[f"{ours} {space} ancestral learned"] = ancestral(theirs, True, clip)
save_file(tensors, sys.argv[1])
