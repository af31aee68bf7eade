"""Slow scores are worked out while training goes on."""

import json

import pytest
from processes import read, saved_steps

# The first evaluation meets the target.
WORDS = ["--seed=1", "target.enabled=true", "target.at_most=100", "schedule.steps=1000000"]
WORDS += ["evaluation.every_steps=40", "fault.kind=slow_step", "fault.seconds=0.03"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_training_goes_on_until_the_scores_meet_the_target(toy, tmp_path, ranks):
    keys = ["scoring_seconds=0.3", "checkpoint.keep_latest=1", "checkpoint.every_steps=3"]
    summary = toy.summary("run", *WORDS, *keys, f"--nproc={ranks}")
    assert summary["target_met"] and summary["finished"] and summary["eval_samples"] == 25
    assert summary["eval_step"] == summary["steps"] == saved_steps(tmp_path / "run")[-1] == 40
    assert summary["steps_taken"] > 40
    assert "keeps the weights of step 40" in read(tmp_path / "run/logs/rank-0.txt")
    scored = toy.summary("again", "eval", "--weights=run")
    for field in ["metrics", "weights_sha256"]:
        assert scored[field] == summary[field]
    waited = toy.summary("waited", *WORDS, f"--nproc={ranks}", "evaluation.overlap=false")
    assert waited["weights_sha256"] == summary["weights_sha256"]

    events = [json.loads(line[9:]) for line in read(tmp_path / "run/mllog.txt").splitlines()]
    [accuracy] = [event for event in events if event["key"] == "eval_accuracy"]
    assert accuracy["metadata"]["epoch_num"] == 5 and events[-1]["metadata"]["status"] == "success"
    for interval in ["block", "epoch", "eval"]:
        keys = [event["key"] for event in events if event["key"].startswith(f"{interval}_st")]
        assert keys == [f"{interval}_start", f"{interval}_stop"] * (len(keys) // 2)


@pytest.mark.parametrize("key", ["deterministic=true", "evaluation.overlap=false"])
def test_the_trainer_can_wait_for_them(toy, key):
    summary = toy.summary("run", *WORDS, "scoring_seconds=0.3", "--nproc=2", key)
    assert summary["target_met"] and summary["steps"] == summary["steps_taken"] == 40


def test_no_evaluation_is_lost_when_scoring_is_slower_than_training(toy):
    def scores(out, *words):
        toy(f"--out={out}", "--seed=1", "--nproc=2", *words)
        lines = [line for line in toy.metrics(out) if "eval.error" in line.get("data", {})]
        return [(line["step"], line["data"]["eval.error"]) for line in lines]

    expected = scores("fast")
    assert scores("slow", "scoring_seconds=0.1") == expected and len(expected) == 10
