"""A run that is stopped or killed at any moment goes on as if it had not been."""

import os
import random
import signal
import time

import pytest
from processes import (
    ENDLESS,
    is_running,
    ranks_in_training,
    read,
    saved_steps,
    summary_of,
    wait_until,
)

# More for a long trial: --test_env=KILLS=20.
KILLS = int(os.environ.get("KILLS", "3"))


@pytest.mark.parametrize(
    ("ranks", "target", "number"),
    [
        (1, 0, signal.SIGTERM),
        (3, 0, signal.SIGUSR1),
        (3, 2, signal.SIGTERM),
        (2, "launcher", signal.SIGUSR1),
        (2, "group", signal.SIGINT),
    ],
)
def test_a_signal_to_any_rank_saves_one_step(toy, tmp_path, ranks, target, number):
    run = tmp_path / "run"
    words = ["--seed=1", f"--nproc={ranks}", "samples=100000"]
    process = toy.start(*ENDLESS, *words, "trace=trace.txt")
    ids = ranks_in_training(run, process)
    receiver = {"launcher": process.pid, "group": -process.pid}.get(target) or ids[target]
    os.kill(receiver, number)
    stdout, stderr = process.communicate()
    assert (process.returncode, stderr) == (75, "") and f"got {number.name}" in stdout

    summary = summary_of(run)
    step = summary["steps"]
    assert summary["status"] == "interrupted" and not summary["finished"]
    assert saved_steps(run)[-1] == step and '"aborted"' in read(run / "mllog.txt")
    last = dict(reversed(line.split()[:2]) for line in (tmp_path / "trace.txt").open())
    assert list(last.values()) == [str(step)] * ranks
    assert not list((tmp_path / "tmp").iterdir())

    stop = f"--max_steps={step + 9}"
    straight = toy.summary("straight", *ENDLESS[1:], *words, stop)
    assert (
        toy.summary("run", "--resume", *words, stop)["weights_sha256"] == straight["weights_sha256"]
    )


def test_more_signals_and_a_closed_pipe_do_not_kill_the_save(toy, tmp_path):
    words = ["--nproc=2", "ballast=10000000", "samples=1000000"]
    process = toy.start(*ENDLESS, *words)
    ranks_in_training(tmp_path / "run", process)
    process.stdout.close()
    while process.poll() is None:
        os.killpg(process.pid, signal.SIGINT)
        time.sleep(0.005)
    assert process.returncode == 75
    step = summary_of(tmp_path / "run")["steps"]
    assert toy.summary("run", "--resume", f"--max_steps={step + 1}")["resumed_from_step"] == step


@pytest.mark.parametrize(
    "slow", [["fault.kind=slow_evaluation", "fault.seconds=0.5"], ["scoring_seconds=1000"]]
)
def test_an_evaluation_that_was_cut_short_is_made_up_for(toy, tmp_path, slow):
    words = ["--seed=1", "--nproc=2", "deterministic=true", "evaluation.samples_per_rank=1"]
    words += ["target.enabled=true", "target.at_most=100"]
    process = toy.start("--out=run", *words, *slow)
    wait_until(lambda: "eval_start" in read(tmp_path / "run/mllog.txt"))
    process.terminate()
    assert process.wait() == 75 and summary_of(tmp_path / "run")["metrics"] == {}
    resumed = toy.summary("run", "--resume", "--nproc=2", "fault.kind=none", "scoring_seconds=0")
    assert resumed["steps"] == 8 and resumed["target_met"] and resumed["finished"]
    assert os.readlink(tmp_path / "run/checkpoints/best") == "step-00000008"


@pytest.mark.parametrize(("command", "code"), [("train", 75), ("bench", -signal.SIGINT)])
def test_a_signal_before_training_ends_the_job_at_once(toy, tmp_path, command, code):
    process = toy.start(command, "--nproc=2", "--data=any", "fault.kind=slow_data")
    assert any(line.startswith("data ") for line in process.stdout)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == code
    assert not (tmp_path / "runs").exists() and not list((tmp_path / "tmp").iterdir())


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_a_run_killed_at_random_moments_ends_with_the_same_weights(resnet, brief, tmp_path, ranks):
    run = tmp_path / "run"
    words = [*brief, f"--nproc={ranks}", "threads=1", "deterministic=true"]
    words += [f"schedule.epochs={6 * KILLS}", "distributed.bucket_megabytes=0.01"]
    straight = resnet.summary("straight", *words)
    words += ["checkpoint.every_steps=1", "checkpoint.keep_latest=2"]

    draw = random.Random(ranks)
    in_a_save = 0
    for kill in range(KILLS):
        goal = max(saved_steps(run), default=0) + draw.randint(1, 10)
        process = resnet.start("--out=run", "--resume", *words)
        if kill % 5 == 4:  # At any time from its start.
            time.sleep(draw.uniform(0, 0.8))
        else:
            wait_until(lambda: max(saved_steps(run), default=0) >= goal)  # noqa: B023
            if kill % 2 == 0:
                wait_until((run / "checkpoints/.partial").exists)
            else:
                time.sleep(draw.uniform(0, 0.05))
        children = read(tmp_path / f"/proc/{process.pid}/task/{process.pid}/children").split()
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
        wait_until(lambda: not any(map(is_running, children)))  # noqa: B023
        in_a_save += (run / "checkpoints/.partial").exists()

    printed = resnet("--out=run", "--resume", *words).stdout
    print(f"{in_a_save} of {KILLS} kills came within a save")
    assert summary_of(run)["weights_sha256"] == straight["weights_sha256"]
    assert "resuming after" in printed and "damaged" not in printed
