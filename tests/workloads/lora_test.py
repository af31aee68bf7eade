"""LoRA against PEFT, and MLPerf's benchmark llama2_70b_lora."""

import json
import re
import shutil

import language
import mllogs
import peft
import pytest
import transformers
from language import examples, publish_model, write_lines
from safetensors.torch import load_file

RUN = ["--preset=lora", "--weights=base", "--data=data", "--seed=1", "precision=fp32"]
TRAINING, VALIDATION = examples(12, seed=1), examples(5, seed=2)


@pytest.fixture
def base(tmp_path):
    """Returns the model, and a function that gives any model's loss on examples."""
    write_lines(tmp_path / "data/train.jsonl", TRAINING)
    write_lines(tmp_path / "data/val.jsonl", VALIDATION)
    model, tokenizer = publish_model(tmp_path / "base")

    def loss(scored, records):
        rows = [language.encode_example(tokenizer, one, 287) for one in records]
        return language.losses_of_examples(scored, rows)[1]

    return model, loss


def saved(run):
    return load_file(run / "checkpoints/latest/shard-00000.safetensors")


@pytest.mark.parametrize(
    ("layers", "keys"),
    [
        ("all-linear", []),
        (["q_proj", "v_proj"], ["--nproc=2", "distributed.sharding=full", "model.recompute=true"]),
    ],
)
def test_gradients_match_pefts(llama, tmp_path, base, layers, keys):
    model, loss = base
    config = peft.LoraConfig(r=4, lora_alpha=12, target_modules=layers, init_lora_weights=False)
    adapted = peft.get_peft_model(model, config)
    adapted.save_pretrained(tmp_path / "start")
    loss(adapted, TRAINING).backward()
    # With beta1 at 0, AdamW's first moment is the gradient.
    keys += ["optimizer.beta1=0", "max_gradient_norm=", "lora.dropout=0", "global_batch_size=12"]
    words = ["--weights=start", "--data=data", "lora.base=base", "accumulation_steps=2"]
    llama("--out=run", *words, "precision=fp32", *keys)
    state = saved(tmp_path / "run")
    trained = {name: one for name, one in adapted.named_parameters() if one.requires_grad}
    assert len([name for name in state if name.startswith("model/")]) == len(trained)
    for name, parameter in trained.items():
        ours = state[f"optimizer/0/{re.sub('base_model.model.|.default', '', name)}/first"]
        assert (ours - parameter.grad).norm() < 1e-5 * parameter.grad.norm(), name


@pytest.mark.parametrize("layers", ["", "qkv_proj,o_proj,up_proj"])
def test_peft_and_transformers_load_what_is_exported(llama, tmp_path, base, layers):
    model, loss = base
    before = loss(model, VALIDATION).item()
    summary = llama.summary("run", *RUN, f"lora.layers={layers}", "schedule.epochs=3")
    after = pytest.approx(summary["metrics"]["val_loss"], rel=1e-5)
    assert after.expected < before - 0.1
    llama("export", "--weights=run", "--out=adapter")
    assert (
        loss(peft.PeftModel.from_pretrained(model, tmp_path / "adapter"), VALIDATION).item()
        == after
    )
    llama("export", "--weights=run", "--out=merged", "--merged")
    merged = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "merged")
    assert loss(merged, VALIDATION).item() == after
    for weights in ["run", "adapter", "merged"]:
        words = ["eval", f"--weights={weights}", "--data=data", "precision=fp32"]
        assert llama.summary(f"of-{weights}", *words)["metrics"]["val_loss"] == after


def test_dropout_depends_on_neither_the_ranks_nor_a_resume(llama, tmp_path, base):
    words = [*RUN, "lora.dropout=0.3", "schedule.epochs=2"]
    whole = llama.summary("whole", *words)
    llama("--out=parts", *words, "--max_steps=2")
    (tmp_path / "base").rename(tmp_path / "moved")
    assert "lora.base=PATH" in llama.refusal("--out=parts", "--resume")
    resumed = llama.summary("parts", "--resume", "lora.base=moved")
    assert resumed["weights_sha256"] == whole["weights_sha256"]
    (tmp_path / "moved").rename(tmp_path / "base")
    divided = ["--nproc=2", "accumulation_steps=2", "distributed.sharding=full"]
    same = pytest.approx(whole["metrics"], rel=1e-5)
    assert llama.summary("divided", *words, *divided)["metrics"] == same
    assert llama.summary("undropped", *words, "lora.dropout=0")["metrics"] != same
    rounded = llama.summary("rounded", *words, *divided, "precision=bf16")["metrics"]
    assert rounded["val_loss"] == pytest.approx(whole["metrics"]["val_loss"], rel=0.01)


def test_an_adapter_goes_only_with_its_base(llama, tmp_path, base):
    llama("--out=run", *RUN)
    llama("export", "--weights=run", "--out=adapter")
    assert "export --merged" in llama.refusal("--preset=finetune", "--weights=run")
    assert "did you mean 'q_proj'" in llama.refusal(*RUN, "lora.layers=q_prj")
    shutil.rmtree(tmp_path / "base")
    publish_model(tmp_path / "base", seed=1)
    for words in [["eval", "--data=data"], ["export", "--merged", "--out=merged"]]:
        for weights in ["run", "adapter"]:
            assert "is not the base" in llama.refusal(*words, f"--weights={weights}")
    file = tmp_path / "adapter/adapter_config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"use_rslora": True}))
    assert "use_rslora" in llama.refusal("eval", "--weights=adapter", "--data=data")


def test_an_export_stops_at_the_token_that_training_ended_with(llama, tmp_path, base):
    llama("--out=run", *RUN, "input.end_token=286")
    llama("export", "--weights=run", "--out=merged", "--merged")
    assert 286 in transformers.GenerationConfig.from_pretrained(tmp_path / "merged").eos_token_id
    assert transformers.AutoTokenizer.from_pretrained(tmp_path / "merged").eos_token_id == 286


def test_a_run_of_our_own_can_be_the_base(llama):
    before = llama.summary("first", "--max_steps=20")["metrics"]["val_loss"]
    words = ["--weights=first", "lora.rank=4", "--max_steps=20"]
    after = llama.summary("second", *words)["metrics"]
    assert after["val_loss"] < before
    # The base stays the checkpoint that it was, and an export does not change what a run is.
    llama("--out=first", "--resume", "--max_steps=22")
    llama("export", "--weights=second", "--out=second")
    assert llama.summary("again", "eval", "--weights=second")["metrics"] == after


def test_the_plan_fits_the_benchmark_on_eight_cards(llama):
    words = ["plan", "--preset=llama2_70b_lora", "--nproc=8", "distributed.device_gigabytes=80"]
    plan = json.loads(llama(*words).stdout)
    assert plan["benchmark"] == "llama2_70b_lora" and plan["memory"]["fits"]
    assert plan["memory"]["parameters"] == 68_976_648_192 + 44_564_480


def test_the_checker_faults_a_narrowed_run_only_for_its_accuracy(llama, tmp_path, base):
    words = ["--preset=llama2_70b_lora", "--weights=base", "--data=data", "global_batch_size=16"]
    summary = llama.summary("run", *words, "evaluation.every_samples=16", "--max_steps=6")
    reasons = " ".join(summary["unscored_because"])
    assert "model.depth" in reasons and "skipped" not in reasons and "--weights" not in reasons
    log = tmp_path / "run/mllog.txt"
    said = mllogs.check(log, "6.1.0").stdout
    assert "closed_llama2_70b_lora.yaml" in said
    assert set(re.findall(r"(?:CHECK for|Failed checks for) '?(\w+)", said)) == {"eval_accuracy"}

    events = mllogs.events(log)
    scores = [one for one in events if one["key"] == "eval_accuracy"]
    assert [one["metadata"]["samples_count"] for one in scores] == [80, 96]
    scores[-1]["value"] = 0.925
    log.write_text("".join(f":::MLLOG {json.dumps(one)}\n" for one in events))
    assert mllogs.check(log, "6.1.0").returncode == 0
