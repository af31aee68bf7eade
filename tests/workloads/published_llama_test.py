"""Hugging Face's language models as they are published: evaluating, generating and exporting."""

import json
import shutil

import language
import pytest
import torch
import transformers
from language import examples, publish_model, write_lines
from safetensors.torch import save_file

EXACT = "precision=fp32"


def predictions(llama, *words):
    return [json.loads(line) for line in llama("predict", EXACT, *words).stdout.splitlines()]


def greedy(model, prompt, count):
    tokens = model.generate(torch.tensor([prompt]), max_new_tokens=count, do_sample=False)
    return [
        token for token in tokens[0, len(prompt) :].tolist() if token != model.config.eos_token_id
    ]


def test_smollm2_gives_the_loss_and_the_tokens_of_transformers(llama, sample_data, tmp_path):
    folder = language.download_smollm2(tmp_path / "smollm2")
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    words = [f"--weights={folder}", f"--data={sample_data}/c4", "input.validation_sequences=2"]
    ours = llama.summary("run", "eval", EXACT, *words)["metrics"]["val_loss"]
    records = language.read_lines(sample_data / "c4/validation.json.gz")
    stream = torch.tensor([id for one in records for id in [*tokenizer(one["text"]).input_ids, 0]])
    sequences = stream.unfold(0, 1025, 1024)[:2]
    with torch.no_grad():
        assert ours == pytest.approx(model(sequences, labels=sequences).loss.item(), abs=1e-4)

    prompts = ["The capital of France is", "def fibonacci(n):"]
    (tmp_path / "prompts.txt").write_text("\n".join(prompts))
    words = [f"--weights={folder}", "--data=prompts.txt", "generation.max_tokens=24"]
    for prompt, record in zip(prompts, predictions(llama, *words), strict=True):
        assert record["tokens"] == greedy(model, tokenizer(prompt).input_ids, 24)
        assert (record["prompt"], record["text"]) == (prompt, tokenizer.decode(record["tokens"]))


@pytest.fixture
def validation(tmp_path):
    write_lines(tmp_path / "data/train.jsonl", examples(16, seed=1))
    write_lines(tmp_path / "data/val.jsonl", examples(7, seed=2))
    return examples(7, seed=2)


def loss_of(llama, weights, *words):
    shutil.rmtree(llama.folder / "scored", ignore_errors=True)
    summary = llama.summary("scored", "eval", f"--weights={weights}", "--data=data", EXACT, *words)
    return pytest.approx(summary["metrics"]["val_loss"], rel=1e-5)


@pytest.mark.parametrize("tied", [False, True])
def test_a_fine_tuned_model_goes_back_to_transformers(llama, tmp_path, validation, tied):
    model, tokenizer = publish_model(tmp_path / "model", tie_word_embeddings=tied)
    assert (tmp_path / "model/model.safetensors.index.json").exists()
    rows = [language.encode_example(tokenizer, one, 287) for one in validation]
    means, before = language.losses_of_examples(model, rows)
    assert loss_of(llama, "model", "--nproc=3", "distributed.sharding=full") == before.item()
    assert loss_of(llama, "model", "input.mean_over_rows=true") == means.mean().item()

    summary = llama.summary("run", "--weights=model", "--data=data", EXACT)
    assert summary["preset"] == "finetune" and summary["metrics"]["val_loss"] < before
    assert "exists" in llama.refusal("export", "--weights=run", "--out=model")
    shutil.rmtree(tmp_path / "model")
    llama("export", "--weights=run", "--out=tuned")
    tuned = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "tuned")
    after = language.losses_of_examples(tuned, rows)[1].item()
    assert summary["metrics"]["val_loss"] == pytest.approx(after, rel=1e-5)
    assert loss_of(llama, "tuned") == after
    loaded = transformers.AutoTokenizer.from_pretrained(tmp_path / "tuned")
    assert (loaded("a cat").input_ids, loaded.eos_token_id) == (tokenizer.encode("a cat").ids, 287)


def test_an_older_folder_with_joined_layers_is_the_same_model(llama, tmp_path, validation):
    model, _ = publish_model(tmp_path / "model", tie_word_embeddings=True)
    weights = {name: weight.clone() for name, weight in model.state_dict().items()}
    for stem in ["model.layers.0.self_attn", "model.layers.1.self_attn"]:
        parts = [weights.pop(f"{stem}.{part}_proj.weight") for part in "qkv"]
        weights[f"{stem}.qkv_proj.weight"] = torch.cat(parts)
        weights[f"{stem}.rotary_emb.inv_freq"] = torch.ones(16)
    config = model.config.to_dict()
    rope = config.pop("rope_parameters")
    config |= {"rope_theta": rope.pop("rope_theta"), "rope_scaling": rope, "auto_map": {}}
    (tmp_path / "old").mkdir()
    save_file(weights, tmp_path / "old/model.safetensors")
    (tmp_path / "old/config.json").write_text(json.dumps(config))
    ours = loss_of(llama, "old", "input.tokenizer=model", "--nproc=2", "distributed.sharding=full")
    assert ours == loss_of(llama, "model").expected


def test_what_is_not_implemented_is_refused_by_name(llama, tmp_path):
    publish_model(tmp_path / "model")
    file = tmp_path / "model/config.json"
    config = json.loads(file.read_text())
    for change in [
        {"model_type": "qwen2"},
        {"architectures": ["LlamaForSequenceClassification"]},
        {"attention_bias": True},
        {"attention_dropout": 0.1},
        {"hidden_act": "gelu"},
        {"head_dim": 64},
        {"hidden_size": "64"},
        {"quantization_config": {"bits": 4}},
        {"auto_map": {"AutoModel": "own.Model"}},
    ]:
        file.write_text(json.dumps(config | change))
        assert f"config.json: its {next(iter(change))} is" in llama.refusal("--weights=model")
    file.write_text(json.dumps(config | {"rope_scaling": {"type": "yarn", "factor": 2}}))
    assert "yarn" in llama.refusal("--weights=model")


def test_sampling_is_keyed_and_follows_the_models_probabilities(llama, tmp_path):
    model, tokenizer = publish_model(tmp_path / "model")
    write_lines(tmp_path / "same.jsonl", [{"input": "a cat"}] * 1000)
    prompt = tokenizer.encode("a cat\n").ids
    words = ["--weights=model", "--data=same.jsonl", "generation.max_tokens=1"]
    words += ["generation.temperature=0.5", "generation.top_k=6", "generation.top_p=0.7"]
    first, again, other = (predictions(llama, *words, f"--seed={seed}") for seed in [1, 1, 2])
    assert first == again != other
    logits, tokens = model(torch.tensor([prompt])).logits[0, -1].topk(6)
    shares = (logits / 0.5).softmax(0)
    shares *= shares.cumsum(0) - shares < 0.7
    drawn = [[one["tokens"] for one in first].count([token]) / 1000 for token in tokens.tolist()]
    assert sum(drawn) == pytest.approx(1) and 1 < shares.count_nonzero() < 6
    assert drawn == pytest.approx((shares / shares.sum()).tolist(), abs=0.05)

    # The cache reaches past the length that RoPE's scaling is reckoned on.
    write_lines(tmp_path / "one.jsonl", [{"input_ids": prompt}])
    (record,) = predictions(
        llama, "--weights=model", "--data=one.jsonl", "generation.max_tokens=60"
    )
    assert record["tokens"] == greedy(model, prompt, 60)
    (tmp_path / "model/tokenizer.json").unlink()
    (bare,) = predictions(llama, "--weights=model", "--data=one.jsonl", "generation.max_tokens=5")
    assert (bare["text"], bare["tokens"]) == (None, record["tokens"][:5])
