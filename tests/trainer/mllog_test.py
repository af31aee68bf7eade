"""MLPerf's own checker reads the logs of real runs."""

import re

import pytest
from mllogs import check, events

RULESETS = ["3.1.0", "4.0.0"]


@pytest.mark.parametrize("ruleset", ["2.1.0", *RULESETS])
def test_an_open_run_passes(resnet, tmp_path, ruleset):
    words = ['submission.org=The "Lab"\\', "--nproc=2"]
    summary = resnet.summary("run", f"--seed={2**63 + 1}", *words)
    result = check(tmp_path / "run/mllog.txt", ruleset)
    assert result.returncode == 0, result.stdout

    last = {event["key"]: event for event in events(tmp_path / "run/mllog.txt")}
    assert last["run_stop"]["time_ms"] - last["run_start"]["time_ms"] == round(
        1000 * summary["seconds"]
    )
    assert last["run_stop"]["metadata"]["status"] == "success"
    assert last["eval_accuracy"]["value"] == summary["metrics"]["top1"]
    assert last["eval_accuracy"]["metadata"]["epoch_num"] == summary["steps"] / 50
    assert last["seed"]["value"] == summary["seed"] == 2**63 + 1
    assert last["submission_org"]["value"] == 'The "Lab"\\'


@pytest.mark.parametrize(
    "optimizer", [[], ["optimizer.kind=sgd", "schedule.peak_learning_rate=0.016"]]
)
def test_a_short_closed_run_fails_only_on_accuracy(resnet, photos, tmp_path, optimizer):
    words = ["--preset=imagenet", f"--data={photos}", "global_batch_size=4", "--max_steps=2"]
    summary = resnet.summary("run", *words, *optimizer)
    assert not any("recipe" in reason for reason in summary["unscored_because"])
    assert any("48 training and 15" in reason for reason in summary["unscored_because"])
    for ruleset in RULESETS:
        result = check(tmp_path / "run/mllog.txt", ruleset)
        assert result.returncode != 0
        [failure] = re.findall("WARNING - +(.*)", result.stdout)
        assert "eval_accuracy" in failure and "0.759" in failure, result.stdout


ORIGINAL = ["model.interaction=dot", "model.multi_hot=1", "target.at_least=0.7"]


@pytest.mark.parametrize(
    ("benchmark", "ruleset", "words"),
    [("dlrm_dcnv2", "3.1.0", []), ("dlrm_dcnv2", "6.0.0", []), ("dlrm", "2.1.0", ORIGINAL)],
)
def test_an_open_dlrm_run_passes(dlrm, tmp_path, benchmark, ruleset, words):
    summary = dlrm.summary("run", "--seed=1", f"submission.ruleset={ruleset}", "--nproc=2", *words)
    result = check(tmp_path / "run/mllog.txt", ruleset)
    assert result.returncode == 0, result.stdout
    last = {event["key"]: event["value"] for event in events(tmp_path / "run/mllog.txt")}
    assert last["submission_benchmark"] == benchmark
    assert last["eval_accuracy"] == summary["metrics"]["auc"]


@pytest.mark.parametrize(
    ("preset", "rulesets"), [("dcnv2", ["3.1.0", "4.0.0", "6.0.0"]), ("terabyte", ["2.1.0"])]
)
def test_a_short_closed_dlrm_run_fails_only_on_accuracy_and_sample_counts(
    dlrm, sample_data, tmp_path, preset, rulesets
):
    words = [f"--preset={preset}", f"--data={sample_data}/criteo-terabyte", "--max_steps=2"]
    dlrm("--out=run", *words, "model.max_table_rows=1000", "global_batch_size=64")
    for ruleset in rulesets:
        result = check(tmp_path / "run/mllog.txt", ruleset)
        failures = re.findall("WARNING - +(.*)", result.stdout)
        assert result.returncode != 0 and failures, result.stdout
        for failure in failures:
            assert re.search("eval_accuracy|(train|eval)_samples", failure), result.stdout
