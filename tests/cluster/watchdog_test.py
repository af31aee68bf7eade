"""A job that cannot go on ends in time, says who is at fault, and leaves nothing behind."""

import os
import re
import signal
import socket
import time

import pytest
from processes import ENDLESS, is_running, ranks_in_training, read, summary_of, wait_until

TIMEOUT = 3
WORDS = [*ENDLESS, f"distributed.timeout_seconds={TIMEOUT}"]
HOST = socket.gethostname()


def errors_once_all_have_ended(processes, ranks):
    """The limit is the contract's, and no measure of speed."""
    wait_until(lambda: not any(map(is_running, ranks)), seconds=TIMEOUT + 10)
    errors = "".join(process.communicate()[1] for process in processes)
    assert all(process.returncode in (1, -signal.SIGKILL) for process in processes), errors
    return errors


@pytest.mark.parametrize(
    ("fault", "place"),
    [
        ("slow_step", "step 5, computing a step; rank 0 waited in all-reduce at step 5"),
        ("slow_input", ", waiting for input; rank 0 waited in all-reduce at step"),
        ("slow_evaluation", "step 8, evaluating; rank 0 waited in all-reduce at step 8"),
    ],
)
def test_a_stuck_rank_is_named(toy, tmp_path, fault, place):
    step = f"fault.step={0 if fault == 'slow_evaluation' else 5}"
    process = toy.start(*WORDS, "--nproc=3", f"fault.kind={fault}", "fault.rank=2", step)
    errors = errors_once_all_have_ended([process], ranks_in_training(tmp_path / "run", process))
    assert errors.startswith(f"error: rank 2 on {HOST} got stuck at ") and place in errors
    assert errors.count("\n") == 1 and summary_of(tmp_path / "run")["error"] in errors
    assert all(errors in read(tmp_path / f"run/logs/rank-{rank}.txt") for rank in range(3))


def test_a_single_rank_that_is_stuck_ends_too(toy, tmp_path):
    process = toy.start(*WORDS, "fault.kind=slow_step", "fault.step=5")
    errors = errors_once_all_have_ended([process], ranks_in_training(tmp_path / "run", process))
    assert f"rank 0 on {HOST} got stuck at step 5" in errors


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
@pytest.mark.parametrize(("launcher", "victim"), [("own", 1), ("none", 2), ("none", 0)])
def test_a_dead_or_frozen_rank_is_named(toy, tmp_path, launcher, victim, number):
    # With no launcher nobody else would end the ranks, and rank 0 takes the store with it.
    own = launcher == "own"
    processes = [toy.start(*WORDS, "--nproc=3")] if own else toy.start_ranks([WORDS] * 3)
    ranks = ranks_in_training(tmp_path / "run", processes[0])
    wait_until(lambda: "step " in read(tmp_path / "run/logs/rank-0.txt"))
    os.kill(ranks[victim], number)
    errors = errors_once_all_have_ended(processes, ranks)
    assert re.match(
        rf"error: no answer from rank {victim} on {HOST} .*; rank \d waited in [a-z-]+ at step \d+",
        errors,
    )
    assert all(line.startswith("error: ") for line in errors.splitlines()), errors


@pytest.mark.parametrize(
    ("fault", "step", "message"),
    [
        ("exception", 5, "as requested"),
        ("infinite_loss", 5, "fit is inf at step 5"),
        (
            "other_loss",
            5,
            "the losses were 'fit, penalty, slope, unbounded' and are now 'fit, other",
        ),
        ("other_loss", 1, "the ranks disagree on the losses: rank 0 has 'fit, penalty"),
    ],
)
def test_the_error_of_one_rank_ends_all_and_is_shown_once(toy, fault, step, message):
    words = [*ENDLESS, f"fault.kind={fault}", "fault.rank=1", f"fault.step={step}"]
    processes = toy.start_ranks([words] * 3)
    errors = "".join(process.communicate(timeout=60)[1] for process in processes)
    assert errors.startswith(f"error: rank 1 on {HOST}: {message}") and errors.count("\n") == 1
    assert [process.returncode for process in processes] == [1] * 3


@pytest.mark.parametrize(
    "slow",
    [
        ["fault.kind=slow_data", "fault.rank=1", "fault.seconds=5"],
        ["scoring_seconds=5"],
    ],
)
def test_preparing_and_scoring_may_outlast_the_timeout(toy, slow):
    words = ["--nproc=2", "distributed.timeout_seconds=2", *slow]
    assert "error" in toy.summary("run", *words, "--max_steps=2")["metrics"]
    assert "error" in toy.summary("eval", "eval", "--weights=run", *words)["metrics"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_job_that_is_suspended_as_a_whole_is_not_killed(toy, tmp_path, ranks):
    words = ["scoring_seconds=1", "--max_steps=8", f"distributed.timeout_seconds={TIMEOUT}"]
    process = toy.start("--out=run", f"--nproc={ranks}", *words)
    wait_until(lambda: "eval_start" in read(tmp_path / "run/mllog.txt"))
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(TIMEOUT + 8)
    os.killpg(process.pid, signal.SIGCONT)
    errors = process.communicate()[1]
    # Gloo's own clock runs on, so a collective that was under way may time out.
    assert process.returncode == 0 or (ranks > 1 and "every rank waits" in errors)
    assert "died" not in errors and summary_of(tmp_path / "run")["steps"] == 8
