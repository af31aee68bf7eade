"""The Llama workload as a whole: against transformers, its commands, and its MLPerf log."""

import json
import math
import re

import mllogs
import numpy as np
import pytest
import torch
import transformers
from megatron import write_pair
from safetensors.torch import load_file, save_file

NARROW = ["model.depth=1", "model.width=64", "model.heads=2", "model.key_value_heads=1"]
NARROW += ["model.mlp_width=64", "model.vocabulary=64", "input.sequence_length=16"]
ON_EIGHT_CARDS = ["plan", "--preset=llama31_8b", "--nproc=8", "distributed.device_gigabytes=80"]


def transformers_model(tied):
    """The shape of the preset tiny, with scaled rotations."""
    rope = {"rope_type": "llama3", "rope_theta": 1e4, "original_max_position_embeddings": 24}
    config = transformers.LlamaConfig(
        vocab_size=64,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        num_key_value_heads=1,
        rms_norm_eps=1e-5,
        tie_word_embeddings=tied,
        initializer_range=0.1,
        rope_parameters=rope | {"factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0},
    )
    torch.manual_seed(0)
    keys = [f"model.tied_head={tied}", "model.rope.factor=8", "model.rope.original_length=24"]
    return transformers.LlamaForCausalLM(config), [key.lower() for key in keys]


def weights_of(model):
    return {name: weight.detach().clone() for name, weight in model.named_parameters()}


def loss_of(model, tokens):
    sequences = torch.tensor(tokens).unfold(0, 33, 32)
    return model(sequences, labels=sequences).loss


@pytest.mark.parametrize(
    ("tied", "ranks"), [(False, []), (True, ["--nproc=3", "distributed.sharding=full"])]
)
def test_training_follows_transformers_with_pytorchs_adamw(llama, tmp_path, tied, ranks):
    model, keys = transformers_model(tied)
    start = weights_of(model)
    save_file(start, tmp_path / "start.safetensors")
    # Each step takes the whole of the training data, so its order does not matter.
    training, validation = (np.random.default_rng(n).integers(64, size=n) for n in [200, 140])
    write_pair(tmp_path / "data/train", [training])
    write_pair(tmp_path / "data/val", np.split(validation, [9, 70]))
    keys += ["schedule.steps=8", "schedule.warmup_steps=3", "schedule.decay=cosine"]
    keys += ["schedule.end_factor=0.1", "schedule.as_in_nemo=true", "optimizer.epsilon=1e-5"]
    keys += ["global_batch_size=6", "accumulation_steps=2", "precision=fp32", *ranks]
    summary = llama.summary("run", "--data=data", "--weights=start.safetensors", *keys, code=3)

    groups = [
        {"params": [one for one in model.parameters() if one.dim() == dims], "weight_decay": decay}
        for dims, decay in [(2, 0.1), (1, 0)]
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.95), eps=1e-5)
    for step in range(8):
        share = (step + 1) / 4 if step < 3 else 0.55 + 0.45 * math.cos(math.pi * (step - 3) / 5)
        for group in optimizer.param_groups:
            group["lr"] = 0.005 * share
        optimizer.zero_grad()
        loss_of(model, training).backward()
        assert torch.nn.utils.clip_grad_norm_(model.parameters(), 1) > 1
        optimizer.step()

    llama("export", "--weights=run", "--out=end")
    ours = load_file(tmp_path / "end/model.safetensors")
    assert ours.keys() == start.keys()
    for name, theirs in weights_of(model).items():
        assert (ours[name] - theirs).norm() < 1e-4 * (theirs - start[name]).norm(), name
    loss = loss_of(model, validation).item()
    assert summary["metrics"] == pytest.approx(
        {"val_loss": loss, "perplexity": math.exp(loss)}, 2e-5
    )


def test_predict_scores_every_token_of_every_document(llama, tmp_path):
    model, keys = transformers_model(tied=False)
    save_file(weights_of(model), tmp_path / "model.safetensors")
    long = np.random.default_rng(0).integers(64, size=65)
    write_pair(tmp_path / "text", [[5], long])
    printed = llama(
        "predict", "--weights=model.safetensors", "--data=text", "precision=fp32", *keys
    )
    short, scored = map(json.loads, printed.stdout.splitlines())
    assert (short["tokens"], short["loss"]) == (1, None)
    assert (scored["document"], scored["tokens"]) == (1, 65)
    assert scored["loss"] == pytest.approx(loss_of(model, long).item(), 1e-5)


def test_tiny_learns_and_shows_its_speed_in_tokens(llama):
    printed = llama("--out=run", "--seed=1").stdout
    summary = json.loads((llama.folder / "run/summary.json").read_text())
    assert summary["target_met"] and "FLOP utilisation" in printed
    assert re.search(r"^step 25/400 .* tokens/s", printed, re.MULTILINE)
    assert summary["tokens_per_second"] == pytest.approx(32 * summary["train_samples_per_second"])
    assert llama.summary("again", "eval", "--weights=run")["metrics"] == summary["metrics"]
    timed = llama.summary("timed", "bench", "--max_steps=2")
    assert timed["tokens_per_second"] == pytest.approx(32 * timed["samples_per_second"])
    assert llama.summary("served", "bench", "--inference", "--max_steps=2")["inference"]


def test_small_takes_its_vocabulary_from_real_data_and_learns(llama, sample_data):
    words = [f"--data={sample_data}/megatron", "--preset=small", "input.validation_sequences=16"]
    printed = llama("--out=run", *words, "--max_steps=12", "schedule.warmup_steps=1").stdout
    assert "of 950 documents" in printed and "of 50 documents" in printed
    assert "vocabulary: 5056" in (llama.folder / "run/config.textproto").read_text()
    assert llama.summary("again", "eval", "--weights=run")["metrics"]["val_loss"] < 7.5


def test_the_plan_fits_the_full_size_on_eight_cards(llama):
    memory = json.loads(llama(*ON_EIGHT_CARDS).stdout)["memory"]
    assert memory["parameters"] == 8_030_261_248 and memory["fits"]
    assert (memory["sharding"], memory["sharding_group"]) == ("optimizer", 8)
    # More hosts repeat the slices, and smaller cards need more sharding.
    more = llama(*ON_EIGHT_CARDS, "--nproc=32", "accumulation_steps=1")
    assert json.loads(more.stdout)["memory"] == memory
    smaller = llama(*ON_EIGHT_CARDS, "distributed.device_gigabytes=60")
    assert json.loads(smaller.stdout)["memory"]["sharding"] == "full"


def test_the_checker_faults_a_narrowed_run_only_for_its_accuracy_and_sizes(llama, tmp_path):
    words = ["--preset=llama31_8b", *NARROW, "generated.validation_sequences=8", "--max_steps=5"]
    words += ["evaluation.every_samples=50", "--nproc=2", "distributed.sharding=full"]
    summary = llama.summary("run", *words, "precision=bf16")
    assert not summary["scored"]
    log = tmp_path / "run/mllog.txt"
    said = mllogs.check(log, "6.1.0").stdout
    assert "closed_llama31_8b.yaml" in said
    faults = re.findall(r"(?:CHECK for|Failed checks for) '?(\w+)", said)
    assert set(faults) == {"max_sequence_length", "eval_samples", "eval_accuracy"}, said

    events = mllogs.events(log)
    evaluated = [
        one["metadata"]["samples_count"] for one in events if one["key"] == "eval_accuracy"
    ]
    assert evaluated == [64, 128, 160]
    values = {one["key"]: one["value"] for one in events}
    assert (values["micro_batch_size"], values["lowest_numerical_precision_in_comm"]) == (
        4,
        "bfloat16",
    )
    # With those three values in their place, nothing else is wrong.
    for one in events:
        one["value"] = {
            "max_sequence_length": 8192,
            "eval_samples": 1024,
            "eval_accuracy": 3.3,
        }.get(one["key"], one["value"])
    log.write_text("".join(f":::MLLOG {json.dumps(one)}\n" for one in events))
    assert mllogs.check(log, "6.1.0").returncode == 0


@pytest.mark.parametrize(
    ("key", "cause"),
    [("model.heads=5", "even width"), ("model.key_value_heads=4", "does not divide model.heads")],
)
def test_a_shape_that_cannot_be_is_refused(llama, key, cause):
    assert cause in llama.refusal(key)
