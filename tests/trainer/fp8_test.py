"""Training with precision=fp8, which a CPU emulates."""

import json

import mllogs
import pytest

BRIEF = ["--seed=1", "global_batch_size=4", "target.enabled=false", "schedule.steps=6"]
BRIEF += ["schedule.warmup_steps=2"]


def test_it_resumes_exactly_and_is_logged(llama, tmp_path):
    words = [*BRIEF, "precision=fp8", "--nproc=2", "distributed.sharding=full"]
    whole = llama.summary("whole", *words)
    llama("--out=parts", *words, "--max_steps=3")
    resumed = llama.summary("parts", "--resume", "--nproc=2")
    assert resumed["weights_sha256"] == whole["weights_sha256"]
    rounded = llama.summary("bf16", *words, "precision=bf16")
    assert rounded["weights_sha256"] != whole["weights_sha256"]
    assert whole["losses"] == pytest.approx(rounded["losses"], rel=0.01)
    logged = {one["key"]: one["value"] for one in mllogs.events(tmp_path / "whole/mllog.txt")}
    kinds = [logged[f"lowest_numerical_precision_in_{part}"] for part in ["linear", "attn", "comm"]]
    assert kinds == ["fp8", "bfloat16", "bfloat16"]


@pytest.mark.parametrize(("keys", "products"), [([], 3), (["lora.rank=4"], 2)])
def test_the_blocks_use_it_and_the_head_does_not(llama, keys, products):
    cost = llama.summary("run", "bench", "--cost", "precision=fp8", *keys)["cost"]
    flops = {one["name"]: one["flops"] for one in cost["operators"]}
    weights = products * 2 * 64 * (128 + 64 + 3 * 128)
    # Nothing before the first frozen layer needs a gradient.
    weights -= 64 * 128 if keys else 0
    assert (flops["_scaled_mm"], cost["host_waits"]) == (2 * 24 * 32 * weights, 0)


def test_its_kernel_qualifies(llama):
    words = ["precision=fp8", "fast_paths.emulate_gpu=true", "lora.rank=4", "lora.dropout=0.1"]
    summary = llama.summary("run", *BRIEF, *words)
    assert {"fp8_cast", "dropout", "graph"} <= set(summary["fast_paths"]), json.dumps(summary)


def test_the_video_model_trains_in_it(video):
    words = ["bench", "--seed=1", "global_batch_size=4", "--max_steps=3"]
    fp8, bf16 = (
        video.summary(one, *words, f"precision={one}")["losses"] for one in ["fp8", "bf16"]
    )
    assert fp8 == pytest.approx(bf16, rel=0.01) and fp8 != bf16


def test_a_workload_without_it_refuses(resnet):
    assert "resnet has no layers that train in FP8" in resnet.refusal("precision=fp8")
