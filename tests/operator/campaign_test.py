"""`trainmark campaign`, with real runs."""

import json
import shutil
import signal
from pathlib import Path

import pytest
from mllogs import events
from processes import wait_until

START = ["campaign", "--workload=resnet", "--out=my runs", "--keep_cache"]
BRIEF = ["target.enabled=false", "schedule.steps=30", "schedule.warmup_epochs=0", "input.size=8"]


def logged(run, key):
    return next(one["value"] for one in events(run / "mllog.txt") if one["key"] == key)


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGTERM, 75), (signal.SIGKILL, -9)])
def test_it_goes_on_after_an_interruption(trainmark, tmp_path, ending, code):
    words = ["--runs=3", "--", "target.enabled=false", "schedule.steps=400", "global_batch_size=4"]
    words += ["generated.validation_samples=8"]
    process = trainmark.start(*START, *words)
    folder = tmp_path / "my runs"
    log = folder / "run-2/mllog.txt"
    wait_until(lambda: log.exists() and "run_start" in log.read_text())
    process.send_signal(ending)
    process.communicate()
    assert process.returncode == code
    first = (folder / "run-1/summary.json").read_text()
    assert "was 400" in trainmark.refusal(*START, *words, "schedule.steps=401")

    [result] = json.loads(trainmark("campaign", "--out=my runs", "--keep_cache", "--json").stdout)[
        "results"
    ]
    assert [run["failure"] for run in result["runs"]] == [None] * 3
    assert (folder / "run-1/summary.json").read_text() == first
    [kept] = (folder / "set-aside").iterdir()
    assert len({logged(run, "seed") for run in [kept, *folder.glob("run-*")]}) == 4
    shutil.rmtree(folder / "run-1")
    assert "run 1 of 3" in trainmark(*START).stdout


def test_runs_that_fail_are_kept_and_void_the_score(trainmark, tmp_path):
    said = trainmark(
        *START, "--", *BRIEF, "target.enabled=true", "target.at_least=1", code=1
    ).stdout
    assert "5 runs failed" in said and len(list(tmp_path.glob("my runs/run-*/summary.json"))) == 5


@pytest.mark.parametrize("may_drop", [True, False])
def test_a_launcher_starts_the_runs_and_the_cache_is_logged_truly(trainmark, tmp_path, may_drop):
    launcher = tmp_path / "my launcher"
    launcher.write_text(
        f'#!/bin/sh\necho "$1|$2" >>calls\nshift\n[ "$1" != /bin/sh ] || exit {int(not may_drop)}\n'
        'exec "$@"\n'
    )
    launcher.chmod(0o755)
    trainmark(*START[:-1], "--runs=1", f"--launcher='{launcher}' \"$HOME; x\"", "--", *BRIEF)
    drop, train = (tmp_path / "calls").read_text().splitlines()
    assert drop == "$HOME; x|/bin/sh" and train.endswith("/resnet")
    assert logged(tmp_path / "my runs/run-1", "cache_clear") is may_drop


def test_runs_keep_only_their_weights_and_the_scheduler_may_flush(trainmark, tmp_path):
    trainmark(*START, "--runs=1", "--scheduler_flushes", "--", *BRIEF, "evaluation.every_steps=10")
    run = tmp_path / "my runs/run-1"
    assert logged(run, "cache_clear") is True
    [shard] = run.glob("checkpoints/step-*/*.safetensors")
    assert b"model/fc.bias" in shard.read_bytes() and b"optimizer/" not in shard.read_bytes()


def test_a_campaign_of_the_first_release_goes_on_with_its_settings(trainmark, tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/campaign-v1", tmp_path / "my runs")
    record = json.loads((folder / "campaign.json").read_text()) | {"working_folder": str(tmp_path)}
    (folder / "campaign.json").write_text(json.dumps(record))
    assert "was not set" in trainmark.refusal(
        *START, "--", *record["arguments"], "max_gradient_norm=1"
    )
    trainmark("campaign", "--out=my runs", "--runs=2")
    assert "keep_latest: 0" in (folder / "run-2/config.textproto").read_text()
    trainmark("campaign", "--out=my runs", "--runs=3")


def test_a_continued_campaign_still_keeps_the_cache(trainmark, tmp_path):
    pretends_to_drop = """--launcher=/bin/sh -c '[ "$0" = /bin/sh ] || exec "$0" "$@"'"""
    trainmark(*START, "--runs=1", pretends_to_drop, "--", *BRIEF)
    trainmark("campaign", "--out=my runs", "--runs=2")
    assert logged(tmp_path / "my runs/run-2", "cache_clear") is False


def test_the_workloads_words_are_sent_behind_the_dashes(trainmark):
    assert "after --" in trainmark.refusal(*START, "submission.org=Acme")


def test_a_bad_configuration_is_refused_before_any_run(trainmark, photos, tmp_path):
    def refusal(*words):
        return trainmark.refusal(*START, "--", *words)

    closed = ["--preset=imagenet", f"--data={photos}", "submission.division=closed"]
    said = refusal(*closed, "label_smoothing=0", "optimizer.weight_decay=0.0003")
    assert "label_smoothing" in said and "48 training" in said and "power of 2" in said
    assert "submission.division=open" in said and "--scheduler_flushes" in said
    assert "page cache" not in trainmark.refusal(*START, "--scheduler_flushes", "--", *closed)
    assert "not against 6.0.0" in refusal("submission.ruleset=6.0.0")
    assert "did you mean" in refusal("schedule.epoch=3")
    assert "the campaign gives" in refusal("--seed=1")
    assert not (tmp_path / "my runs").exists()
    assert "something else" in trainmark.refusal(*START, f"--out={photos}")
    said = trainmark(*START, "--launcher=/no/such/srun", code=1).stderr
    assert "cannot start /no/such/srun" in said


def test_a_workload_from_elsewhere_is_named_by_its_path(trainmark, toy, tmp_path):
    (tmp_path / "mine").symlink_to(toy.binary)
    trainmark("campaign", "--workload=./mine", "--out=runs", "--keep_cache", "--runs=2")
    assert "score: " in trainmark("campaign", "--out=runs", "--runs=5").stdout
    said = trainmark.refusal("campaign", "--workload=/bin/true", "--out=other")
    assert "is not a workload's program" in said
