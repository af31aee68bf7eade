"""A resumed run is the run that would have been."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--nproc=2"],
        ["optimizer.kind=lars", "precision=fp32"],
        ["precision=fp16", "input.size=8"],
    ],
)
def test_resuming_in_mid_epoch_gives_the_same_weights(resnet, brief, tmp_path, words):
    straight = resnet.summary("straight", *brief, *words)
    resnet("--out=run", *brief, *words, "--max_steps=7")
    resnet("--out=run", *brief, *words, "--max_steps=12", "--resume")
    ranks = [word for word in words if word.startswith("--nproc")]
    resumed = resnet.summary("run", "--resume", *ranks)
    assert resumed["weights_sha256"] == straight["weights_sha256"]
    assert resumed["metrics"] == straight["metrics"] and resumed["resumed_from_step"] == 12
    assert "it was resumed" in resumed["unscored_because"]
    logs = sorted(path.name for path in (tmp_path / "run").glob("mllog*"))
    assert logs == ["mllog.1.txt", "mllog.2.txt", "mllog.txt"]


def test_another_seed_gives_other_weights(resnet, brief):
    digests = {resnet.summary(f"s{n}", *brief, f"--seed={n}")["weights_sha256"] for n in [1, 2]}
    assert len(digests) == 2


def test_a_killed_run_resumes(resnet, brief, tmp_path):
    words = [*brief, "schedule.epochs=30", "checkpoint.every_steps=3"]
    with resnet.start("--out=run", *words) as process:
        while not (tmp_path / "run/checkpoints/step-00000006").exists():
            assert process.poll() is None
            time.sleep(0.005)
        process.kill()
    resumed = resnet.summary("run", "--resume", "checkpoint.every_steps=0")
    assert resumed["weights_sha256"] == resnet.summary("straight", *words)["weights_sha256"]


def test_a_damaged_checkpoint_falls_back_aloud(resnet, brief, tmp_path):
    resnet("--out=run", *brief, "--max_steps=7")
    os.truncate(tmp_path / "run/checkpoints/step-00000007/shard-00000.safetensors", 1000)
    shutil.copytree(*(tmp_path / f"run/checkpoints/step-0000000{step}" for step in [5, 9]))
    printed = resnet("--out=run", "--resume").stdout
    assert "step-00000009 is damaged: its manifest names another step" in printed
    assert "step-00000007 is damaged" in printed and "resuming after step 5" in printed


def test_a_run_that_never_saved_starts_afresh_with_its_seed(resnet, brief, tmp_path):
    first = resnet.summary("run", *brief, "--resume", "--max_steps=2")
    shutil.rmtree(tmp_path / "run/checkpoints")
    again = resnet.summary("run", "--resume", "--max_steps=2")
    assert again["weights_sha256"] == first["weights_sha256"] and again["resumed_from_step"] == 0


def test_a_finished_run_is_left_as_it_is(resnet, brief, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in (tmp_path / "run").rglob("*") if path.is_file()}

    resnet("--out=run", *brief)
    before = contents()
    assert "finished already" in resnet("--out=run", "--resume").stdout
    assert "already holds a run" in resnet.refusal("--out=run", *brief)
    assert contents() == before


def test_what_would_change_the_run_is_refused_with_the_difference(resnet, brief):
    resnet("--out=run", *brief, "--max_steps=2")
    assert "momentum: 0.9 -> 0.8" in resnet.refusal(
        "--out=run", "--resume", "optimizer.momentum=0.8"
    )
    assert "seed: 1 -> 2" in resnet.refusal("--out=run", "--resume", "--seed=2")
    assert "began without" in resnet.refusal("--out=run", "--resume", "--weights=run")
    resumed = resnet.summary("run", "--resume", "--nproc=2", "logging.every_steps=1")
    assert resumed["world_size"] == 2 and resumed["steps"] == 20


def test_the_data_may_move_but_not_change(resnet, photos, tmp_path):
    resnet("--out=run", f"--data={photos}", "global_batch_size=12", "--max_steps=1")
    photos.rename(tmp_path / "moved")
    assert resnet.summary("run", "--resume", "--data=moved", "--max_steps=2")["steps"] == 2
    shutil.copy(tmp_path / "moved/val/red/1.png", tmp_path / "moved/val/red/3.png")
    assert "other samples" in resnet.refusal("--out=run", "--resume")


def test_a_run_stored_in_format_1_still_opens(resnet, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "stored/run-v1", tmp_path / "run")
    stored = json.loads((tmp_path / "run/summary.json").read_text())
    scored = resnet.summary("eval", "eval", "--weights=run")
    assert scored["weights_sha256"] == stored["weights_sha256"]
    assert resnet.summary("run", "--resume")["resumed_from_step"] == stored["steps"]
