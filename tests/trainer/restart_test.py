"""A job that fails is restarted, and its goodput says what that cost."""

import os
import signal

import pytest
from processes import ENDLESS, ranks_in_training, read, saved_steps, summary_of, wait_until

WORDS = [*ENDLESS, "--seed=1", "samples=100000", "checkpoint.every_steps=50"]


def kill_after_a_save(run, process, attempt):
    """Kills the last rank of an attempt, which counts from 1."""
    wait_until(lambda: read(run / "timeline.txt").count("startup") == attempt)
    ranks = ranks_in_training(run, process)
    before = max(saved_steps(run), default=0)
    wait_until(lambda: max(saved_steps(run), default=0) > before)
    os.kill(ranks[-1], signal.SIGKILL)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_restarted_job_ends_as_if_it_had_not_failed(toy, tmp_path, ranks):
    run = tmp_path / "run"
    process = toy.start(*WORDS, f"--nproc={ranks}", "--max_restarts=2")
    for attempt in [1, 2]:
        kill_after_a_save(run, process, attempt)
    wait_until(lambda: read(run / "timeline.txt").count("startup") == 3)
    process.send_signal(signal.SIGTERM)
    stdout, stderr = process.communicate()
    assert process.returncode == 75 and "restart 2 of at most 2" in stdout, stdout + stderr
    assert "died of signal 9" in stderr and "in 3 attempts" in stdout

    summary = summary_of(run)
    seconds = summary["goodput"]["seconds"]
    wall = seconds.pop("wall")
    assert sum(seconds.values()) == pytest.approx(wall) and min(seconds.values()) >= 0
    assert 0 < summary["goodput"]["share"] == pytest.approx(seconds["kept_steps"] / wall)
    words = [word for word in WORDS if word != "--out=run"]
    whole = toy.summary("whole", *words, f"--nproc={ranks}", f"--max_steps={summary['steps']}")
    assert whole["weights_sha256"] == summary["weights_sha256"]
    assert (whole["goodput"]["attempts"], whole["goodput"]["seconds"]["lost_steps"]) == (1, 0)


def test_the_restarts_are_limited(toy, tmp_path):
    process = toy.start(*WORDS, "--max_restarts=1")
    for attempt in [1, 2]:
        kill_after_a_save(tmp_path / "run", process, attempt)
    assert process.communicate()[0].count("the job has failed") == process.returncode == 1


def test_what_cannot_be_restarted_is_refused(toy):
    assert "needs --out" in toy.refusal("--max_restarts=1")
    words = ["--max_restarts=1", "--out=run"]
    assert "weights_only" in toy.refusal(*words, "checkpoint.weights_only=true")
    [rank] = toy.start_ranks([words, None])
    assert "restart its own" in rank.communicate()[1] and rank.returncode == 2
