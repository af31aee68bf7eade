"""DLRM's commands, on one rank and several."""

import json

import numpy as np
import pytest
from clicks import Clicks
from safetensors.numpy import load_file
from sklearn.metrics import log_loss, roc_auc_score

BRIEF = [
    "--seed=1",
    "generated.training_samples=1300",
    "generated.validation_samples=1001",
    "evaluation.samples_per_rank=100",
    "schedule.epochs=2",
    "target.enabled=false",
]
ORIGINAL = ["model.interaction=dot", "model.multi_hot=1", "optimizer.kind=sgd"]
# Adagrad's first step is the sign of a gradient, even of one that is all rounding.
SMOOTH = ["precision=fp32", "optimizer.epsilon=1e-3"]


def weights_of(dlrm, run):
    file = dlrm.folder / f"{run}.safetensors"
    if not file.exists():
        dlrm("export", f"--weights={run}", f"--out={file}")
    return load_file(file)


def assert_same_weights(dlrm, run, other):
    expected, actual = weights_of(dlrm, run), weights_of(dlrm, other)
    assert actual.keys() == expected.keys()
    for name, weight in actual.items():
        np.testing.assert_allclose(weight, expected[name], atol=2e-6, err_msg=name)


def test_tiny_reaches_its_target_and_the_summary_has_its_records(dlrm):
    summary = dlrm.summary("run")
    assert summary["status"] == "success" and summary["target_met"]
    assert summary["best_auc"] == summary["metrics"]["auc"]
    assert summary["best_auc_epoch"] == summary["steps"] / 400
    assert summary["best_val_loss"] <= summary["metrics"]["val_loss"]
    assert summary["train_samples_per_second"] > summary["samples_per_second"]
    assert summary["test_samples_per_second"] > 0


@pytest.mark.parametrize(
    "words",
    [
        [],
        ORIGINAL,
        ["sharding.replicate_up_to_rows=0", "accumulation_steps=2", "max_gradient_norm=0.05"],
        ["sharding.replicate_up_to_rows=1000", "fast_paths.emulate_gpu=true", "kernels=all"],
    ],
)
def test_ranks_agree_and_a_checkpoint_moves_between_them(dlrm, words):
    words = [*BRIEF, *SMOOTH, *words]
    one = dlrm.summary("one", *words)
    for ranks in [2, 3]:
        several = dlrm.summary(f"on{ranks}", *words, f"--nproc={ranks}")
        assert several["metrics"] == pytest.approx(one["metrics"], abs=2e-5)
        assert several["eval_samples"] == 1001
    assert_same_weights(dlrm, "one", "on2")
    assert_same_weights(dlrm, "one", "on3")

    dlrm("--out=moved", *words, "--nproc=3", "--max_steps=3")
    dlrm("--out=moved", "--resume", "--max_steps=5")
    dlrm("--out=moved", "--resume", "--nproc=2", "sharding.replicate_up_to_rows=12")
    assert_same_weights(dlrm, "one", "moved")


@pytest.mark.parametrize("words", [[], ["--nproc=2"], [*ORIGINAL, "precision=fp16"]])
def test_resuming_in_mid_epoch_gives_the_same_weights(dlrm, words):
    straight = dlrm.summary("straight", *BRIEF, *words)
    dlrm("--out=run", *BRIEF, *words, "--max_steps=7")
    resumed = dlrm.summary("run", *BRIEF, *words, "--resume")
    for field in ["weights_sha256", "metrics", "best_auc", "best_auc_epoch", "best_val_loss"]:
        assert resumed[field] == straight[field]
    scored = dlrm.summary("eval", "eval", "--weights=run", "--nproc=3")
    assert scored["weights_sha256"] == straight["weights_sha256"]


def test_scikit_learn_gives_evals_metrics_from_predicts_scores(dlrm, tmp_path):
    Clicks(2400).write(tmp_path / "data/train.txt")
    Clicks(700, seed=1, vocabulary=44).write(tmp_path / "data/val.txt")
    words = ["input.ids=renumbered", "precision=fp32", "target.enabled=false"]
    trained = dlrm.summary("run", "--data=data", "--nproc=2", *words)

    def predict(data):
        printed = dlrm("predict", "--weights=run", f"--data={data}").stdout
        return [json.loads(line) for line in printed.splitlines()]

    records = predict("data/val.txt")
    labels, scores = ([record[key] for record in records] for key in ["label", "probability"])
    expected = {"auc": roc_auc_score(labels, scores), "val_loss": log_loss(labels, scores)}
    assert trained["metrics"] == pytest.approx(expected, abs=2e-5)

    lines = Clicks(700, seed=1, vocabulary=44).lines()[:3] + Clicks(1, vocabulary=10**6).lines()
    (tmp_path / "new.txt").write_text("".join(f"\n{line[2:]}" for line in lines))
    unlabelled = predict("new.txt")
    assert [(x["line"], x["label"]) for x in unlabelled] == [(n, None) for n in [2, 3, 4, 5]]
    assert [x["probability"] for x in unlabelled[:3]] == pytest.approx(scores[:3], abs=1e-5)

    lost = dlrm("predict", "--weights=run", "--data=new.txt", "--cache=other", code=2)
    assert "run prepare" in lost.stderr


def test_weights_say_how_their_ids_were_numbered(dlrm, tmp_path):
    Clicks(600).write(tmp_path / "one/day_0")
    Clicks(600).write_arrays(tmp_path / "arrays", "day_0")
    Clicks(600, seed=1).write(tmp_path / "other/day_0")
    words = ["input.ids=renumbered", "--max_steps=1"]
    for data in ["one", "arrays"]:
        assert "warning" not in dlrm(f"--out=of-{data}", f"--data={data}", *words).stdout
    assert "warning" not in dlrm("eval", "--weights=of-one").stdout
    assert "numbers them otherwise" in dlrm.refusal("eval", "--weights=of-one", "--data=other")
    other = ["--weights=of-one", "--data=other", *words]
    assert "numbers them otherwise" in dlrm.refusal(*other)
    dlrm(*other, "allow.unfit_weights=true")
    assert "do not say how" in dlrm.refusal("eval", "--weights=of-arrays", "--data=one")


def test_eval_scores_all_of_a_validation_file(dlrm, tmp_path):
    dlrm("--out=run", "--max_steps=1")
    Clicks(90).write(tmp_path / "Val.csv")
    assert dlrm.summary("eval", "eval", "--weights=run", "--data=Val.csv")["eval_samples"] == 90


def test_bench_times_inference_at_three_batch_sizes(dlrm):
    summary = dlrm.summary("run", "bench", "--inference", "bench.steps=5")
    assert [row["batch"] for row in summary["inference"]] == [1, 64, 4096]
    assert all(row["samples_per_second"] > 0 for row in summary["inference"])


def test_a_plan_that_cannot_fit_is_printed_and_refused(dlrm):
    result = dlrm("bench", "--preset=dcnv2", "model.embedding_width=65536", "--nproc=2", code=2)
    assert "rank 1: " in result.stdout and "model.max_table_rows" in result.stderr


def test_kaggle_reaches_its_target(dlrm, sample_data):
    summary = dlrm.summary(
        "run", "--preset=kaggle", f"--data={sample_data}/criteo-kaggle", "--seed=1"
    )
    assert summary["metrics"]["auc"] >= 0.75
