"""What is saved, what is kept, and what happens when a checkpoint or the disk is damaged."""

import os
import shutil
import time

import pytest
from processes import ENDLESS, saved_steps, summary_of


def linked(run):
    links = (path for path in (run / "checkpoints").iterdir() if path.is_symlink())
    return {link.name: int(os.readlink(link)[5:]) for link in links}


def test_by_default_the_best_and_the_latest_three_are_kept(toy, tmp_path):
    best = toy.summary("run")["best_step"]
    assert saved_steps(tmp_path / "run") == sorted({best, 64, 72, 80})


def test_a_run_may_keep_only_its_weights_or_nothing(toy, tmp_path):
    summary = toy.summary("run", "checkpoint.weights_only=true", "--max_steps=20", "--nproc=2")
    assert saved_steps(tmp_path / "run") == [20]
    assert (
        b"optimizer/"
        not in (tmp_path / "run/checkpoints/latest/shard-00000.safetensors").read_bytes()
    )
    assert (
        toy.summary("again", "eval", "--weights=run")["weights_sha256"] == summary["weights_sha256"]
    )
    assert "cannot be resumed" in toy.refusal("--out=run", "--resume")
    keys = ["checkpoint.weights_only=true", "checkpoint.max_weights_gigabytes=1e-9"]
    assert "the weights are not saved" in toy("--out=large", *keys).stdout
    assert not (tmp_path / "large/checkpoints").exists()


def test_a_run_saves_and_stops_before_its_deadline(toy, tmp_path):
    deadline = int(time.time()) + 14
    said = toy(
        *ENDLESS, "--nproc=2", "evaluation.every_steps=1000000", f"--deadline={deadline}", code=75
    )
    assert "the deadline is near" in said.stdout
    assert saved_steps(tmp_path / "run")[-1] == summary_of(tmp_path / "run")["steps"]


def test_each_evaluation_is_saved(toy, tmp_path):
    toy("--out=run", "checkpoint.keep_latest=0")
    assert saved_steps(tmp_path / "run") == list(range(8, 81, 8))
    assert linked(tmp_path / "run").keys() == {"latest", "best"}


@pytest.mark.parametrize("words", [[], ["--nproc=2", "checkpoint.background=false"]])
def test_the_limit_spares_the_best_and_the_kept_epochs_across_a_resume(toy, tmp_path, words):
    keys = ["checkpoint.every_steps=5", "checkpoint.keep_latest=2", "checkpoint.keep_epochs=true"]
    toy("--out=run", "--seed=1", "schedule.steps=203", *keys, *words, "--max_steps=150")
    summary = toy.summary("run", "--resume")
    epochs = {f"epoch-{epoch:04}": 8 * epoch for epoch in [*range(1, 10), 10, 20]}
    links = epochs | {"latest": 203, "best": summary["best_step"]}
    assert linked(tmp_path / "run") == links
    assert saved_steps(tmp_path / "run") == sorted({*links.values(), 200})


@pytest.mark.parametrize("lower_is_better", [True, False])
def test_the_best_is_the_best_evaluation(toy, tmp_path, lower_is_better):
    direction = [] if lower_is_better else ["target.at_most=", "target.at_least=100"]
    keys = ["checkpoint.every_steps=1000", "checkpoint.keep_latest=1", "evaluation.every_steps=7"]
    # At this rate the error swings, so the last is not the best.
    rate = "schedule.peak_learning_rate=0.05"
    toy("--out=run", "--seed=1", "schedule.steps=40", *keys, *direction, rate, "--max_steps=21")
    summary = toy.summary("run", "--resume")
    lines = [line for line in toy.metrics("run") if "eval.error" in line.get("data", {})]
    errors = {line["step"][1]: line["data"]["eval.error"] for line in lines}
    best = (min if lower_is_better else max)(errors, key=errors.get)
    assert best == summary["best_step"] != 40 and saved_steps(tmp_path / "run") == [best, 40]
    scored = toy.summary("best", "eval", "--weights=run/checkpoints/best")
    assert scored["metrics"]["error"] == summary["best_score"] == errors[best]


def test_saves_come_by_time(toy, tmp_path):
    words = [
        "--nproc=2",
        "checkpoint.keep_best=false",
        "checkpoint.keep_latest=0",
        "fault.kind=slow_step",
        "fault.seconds=0.02",
    ]
    seconds = toy.summary("often", *words, "checkpoint.every_seconds=0.3")["seconds"]
    assert 2 <= len(saved_steps(tmp_path / "often")) <= seconds / 0.3 + 1
    toy("--out=never", *words, "checkpoint.every_seconds=1000", "--max_steps=20")
    assert saved_steps(tmp_path / "never") == [20]


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def flip_a_bit(file):
    contents = bytearray(file.read_bytes())
    contents[len(contents) * 2 // 3] ^= 1
    file.write_bytes(contents)


@pytest.mark.parametrize("damage", [truncate, flip_a_bit])
@pytest.mark.parametrize("file", ["manifest.textproto", "shard-00001.safetensors"])
def test_damage_falls_back_aloud_and_never_starts_afresh(toy, tmp_path, damage, file):
    words = ["--seed=1", "--nproc=2", "checkpoint.keep_latest=2", "checkpoint.keep_best=false"]
    straight = toy.summary("straight", *words)
    toy("--out=run", *words, "--max_steps=20")
    damage(tmp_path / "run/checkpoints/step-00000020" / file)
    shutil.copytree(tmp_path / "run", tmp_path / "ruined", symlinks=True)
    damage(tmp_path / "ruined/checkpoints/step-00000016" / file)

    printed = toy("--out=run", "--resume", "--nproc=2").stdout
    assert "step-00000020 is damaged" in printed and "resuming after step 16" in printed
    assert summary_of(tmp_path / "run")["weights_sha256"] == straight["weights_sha256"]
    assert (tmp_path / "run/checkpoints/step-00000020.damaged").is_dir()
    assert "every checkpoint" in toy.refusal("--out=ruined", "--resume", "--nproc=2")
    assert saved_steps(tmp_path / "ruined") == [16, 20]


def test_checkpoints_that_have_vanished_are_an_error(toy, tmp_path):
    toy("--out=run", "--max_steps=2")
    shutil.rmtree(tmp_path / "run/checkpoints/step-00000002")
    assert "are gone" in toy.refusal("--out=run", "--resume")


def samples_by_step(trace):
    steps = {}
    for step, _, *samples in sorted([*map(int, line.split())] for line in trace.open()):
        steps.setdefault(step, []).extend(samples)
    return steps


@pytest.mark.parametrize(("before", "after"), [(2, 1), (1, 2), (3, 2)])
@pytest.mark.parametrize("groups", [0, 5])
def test_another_rank_count_resumes_with_the_same_samples(toy, tmp_path, before, after, groups):
    words = ["--seed=1", "samples=100", f"groups={groups}", "schedule.steps=30"]
    straight = toy.summary("straight", *words, "trace=straight.txt")
    toy("--out=run", *words, "trace=run.txt", f"--nproc={before}", "--max_steps=13")
    resumed = toy.summary("run", "--resume", f"--nproc={after}")
    steps = samples_by_step(tmp_path / "run.txt")
    assert steps == samples_by_step(tmp_path / "straight.txt") and len(steps) == 30
    assert resumed["metrics"] == pytest.approx(straight["metrics"], abs=1e-5)

    epoch = 10 if groups else 9
    assert {sample for step in range(epoch) for sample in steps[step + 1]} == set(range(100))
    assert steps[1] != steps[epoch + 1]
    assert not groups or all(len({i % groups for i in batch}) == 1 for batch in steps.values())


def test_the_order_follows_every_bit_of_the_seed(toy, tmp_path):
    seeds = [2**64 - 1, 2**64 - 2]
    for seed in seeds:
        summary = toy.summary(seed, f"--seed={seed}", f"trace={seed}.txt", "--nproc=2")
        assert summary["seed"] == seed
    assert len({str(samples_by_step(tmp_path / f"{seed}.txt")) for seed in seeds}) == 2


def test_best_never_points_at_a_checkpoint_that_is_gone(toy, tmp_path):
    toy(
        "--out=run",
        "--seed=1",
        "checkpoint.keep_latest=2",
        "evaluation.every_steps=30",
        "checkpoint.every_steps=50",
        "--max_steps=60",
    )
    assert saved_steps(tmp_path / "run") == [50, 60] and linked(tmp_path / "run")["best"] == 60
    shutil.rmtree(tmp_path / "run/checkpoints/step-00000060")
    printed = toy("--out=run", "--resume", "--max_steps=50", "--nproc=2").stdout
    assert "latest names is gone" in printed and "best checkpoint is gone" in printed
    assert linked(tmp_path / "run") == {"latest": 50, "best": 50}
