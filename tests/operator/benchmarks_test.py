"""The benchmarks against PyTorch run on real input, and count the operations that they should."""

import json
import os
import re
import subprocess
import sys

import pytest
import torch

sys.path.append("tools/benchmarks")
import llama_peer  # noqa: E402
import plain_llama  # noqa: E402
from video_peer import DirectAttention  # noqa: E402

ONE_STEP = ["--warmup=0", "--steps=1", "--precision=fp32"]


def run(script, *words):
    command = [sys.executable, f"tools/benchmarks/{script}.py", *map(str, words), *ONE_STEP]
    return subprocess.run(command, capture_output=True, text=True)


def test_dlrm_on_real_clicks(sample_data):
    words = [f"--data={sample_data}/criteo-kaggle", "--rows=1000", "--batch=128", "--rounds=1"]
    process = run("dlrm", os.environ["DLRM"], *words, "--peers", "eager")
    assert re.search(r"speed of trainmark: [\d.]+x that of the fastest peer, eager", process.stdout)
    # Three products for each layer's weight, but none for the gradient of the dense input.
    weights = 13 * 512 + 512 * 256 + 256 * 128 + 6 * 3456 * 512
    weights += 3456 * 1024 + 1024 * 1024 + 1024 * 512 + 512 * 256 + 256
    assert f"a sample has {2e-9 * (3 * weights - 13 * 512):.4g} GFLOP" in process.stdout


def test_prepare_accepts_the_made_up_clicks():
    script = [sys.executable, "tools/benchmarks/prepare.py", os.environ["DLRM"]]
    printed = subprocess.check_output([*script, "--rows=20000", "--rounds=1"], text=True)
    assert len(re.findall(r"vocabulary +20000+ rows .* rows/s", printed)) == 4


def test_llama_against_transformers():
    words = ["--preset=tiny", "--depth=1", "--rounds=1", "--peers", "eager"]
    process = run("llama", os.environ["LLAMA"], *words)
    assert re.search(r"speed of trainmark: [\d.]+x that of the fastest peer, eager", process.stdout)


def test_the_plain_llama_peer_is_transformers_model():
    sizes = llama_peer.SIZES["tiny"]
    plain, published = plain_llama.Llama(sizes), llama_peer.TransformersLlama(sizes)
    weights = plain.state_dict()
    published.inner.lm_head.weight.data = weights.pop("lm_head.weight")
    published.inner.model.load_state_dict(weights)
    tokens, labels = torch.randint(sizes.vocabulary, (2, 3, sizes.length))
    torch.testing.assert_close(plain(tokens, labels), published(tokens, labels))


def test_video_counts_its_operations_as_pytorch_does(video, sample_data):
    words = [f"--data={sample_data}/nav-trajectories", "--batch=1", "--threads=2"]
    counted = json.loads(run("video_peer", "count", *words).stdout)["flops_per_sample"]
    keys = ["global_batch_size=1", "bench.warmup_steps=0", "bench.steps=1", "bench.peak_tflops=1"]
    ours = video.summary("run", "bench", "--preset=cdit_s", "precision=fp32", *keys)
    # Trainmark leaves out the embedders and the last layer.
    flops = ours["model_flops_per_second"] / ours["samples_per_second"]
    assert flops == pytest.approx(counted, rel=0.005)


def test_the_video_peer_attends_as_the_module_does():
    layer = torch.nn.MultiheadAttention(12, 3, add_bias_kv=True, batch_first=True)
    torch.nn.init.normal_(layer.in_proj_bias)
    tokens, context = torch.randn(2, 5, 12), torch.randn(2, 7, 12)
    expected = layer(tokens, context, context)[0]
    torch.testing.assert_close(DirectAttention(layer)(tokens, context)[0], expected)


@pytest.mark.parametrize(
    ("word", "cause"),
    [("--data=nowhere", "not a folder"), ("--peers=jax", "choose from"), ("--batch=0", "at least")],
)
def test_bad_arguments(word, cause):
    process = run("dlrm", os.environ["DLRM"], word)
    assert process.returncode == 2 and cause in process.stderr
