"""Ranks find each other under the real torchrun and mpirun, or by their variables alone."""

import json
import os
import signal
import socket

import pytest
from launchers import torchrun
from processes import (
    ENDLESS,
    free_port,
    is_running,
    listening_addresses,
    ranks_in_training,
    read,
    summary_of,
    wait_until,
)

LOOPBACK = {"0100007F"}


def test_a_launchers_ranks_train_as_our_own_do(resnet, brief, tmp_path, launcher):
    name, command = launcher
    unseeded = [*brief[1:], "threads=1"]
    process = resnet.start(*unseeded, under=command)
    assert process.communicate()[0].count("run folder") == 1 and process.returncode == 0
    [run] = (tmp_path / "runs").iterdir()
    summary = summary_of(run)
    own = resnet.summary("own", *unseeded, "--nproc=2", f"--seed={summary['seed']}")
    assert summary["weights_sha256"] == own["weights_sha256"] and summary["world_size"] == 2
    environment = json.loads(read(run / "environment.json"))
    assert environment["launcher"] == name
    assert [rank["local_rank"] for rank in environment["ranks"]] == [0, 1]


def test_a_signal_to_the_launcher_saves(toy, tmp_path, launcher):
    name, command = launcher
    process = toy.start(*ENDLESS, under=command)
    ranks = ranks_in_training(tmp_path / "run", process)
    assert listening_addresses(ranks) == LOOPBACK
    process.send_signal(signal.SIGTERM if name == "torchrun" else signal.SIGUSR1)
    process.communicate(timeout=60)
    assert summary_of(tmp_path / "run")["status"] == "interrupted"
    assert name == "torchrun" or process.returncode == 75


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_a_dead_or_frozen_rank_ends_the_launchers_job(toy, tmp_path, launcher, number):
    process = toy.start(*ENDLESS, "distributed.timeout_seconds=3", under=launcher[1])
    ranks = ranks_in_training(tmp_path / "run", process)
    os.kill(ranks[1], number)
    wait_until(lambda: not any(map(is_running, ranks)), seconds=3 + 10)
    assert "no answer from rank 1 on gpu03" in process.communicate()[1] and process.returncode != 0


def test_torchrun_restarts_ranks_that_resume(toy, tmp_path, machine):
    command = [*machine.enter, *torchrun("--max-restarts=1")]
    words = ["--seed=1", "fault.kind=slow_step", "fault.seconds=0.02"]
    process = toy.start("--out=run", "--resume", *words, under=command)
    ranks = ranks_in_training(tmp_path / "run", process)
    wait_until((tmp_path / "run/checkpoints/latest").exists)
    os.kill(ranks[0], signal.SIGKILL)
    assert "resuming after step" in process.communicate()[0] and process.returncode == 0
    straight = toy.summary("straight", "--seed=1", "--nproc=2")
    assert summary_of(tmp_path / "run")["weights_sha256"] == straight["weights_sha256"]


@pytest.mark.parametrize("rank", [0, 1])
def test_torchrun_restarts_ranks_of_which_one_never_came(toy, tmp_path, machine, rank):
    fails_once = f'[ "$TORCHELASTIC_RESTART_COUNT $RANK" = "0 {rank}" ] && sleep 2 && exit 1'
    command = [
        *machine.enter,
        *torchrun("--max-restarts=1"),
        "sh",
        "-c",
        f'{fails_once}; exec "$@"',
    ]
    process = toy.start("--out=run", "distributed.timeout_seconds=30", under=[*command, "sh"])
    process.communicate()
    assert process.returncode == 0 and summary_of(tmp_path / "run")["world_size"] == 2


def outcome(processes):
    errors = "".join(process.communicate(timeout=60)[1] for process in processes)
    return {process.returncode for process in processes}, errors


@pytest.mark.parametrize(
    ("odd", "named"),
    [
        ("schedule.steps=9", "schedule.steps: 80 -> 9"),
        ("logging.every_steps=3", "logging.every_steps: 20 -> 3"),
        ("--seed=2", "run.seed: 1 -> 2"),
        ("--max_steps=4", "--max_steps=4"),
    ],
)
def test_ranks_that_disagree_fail_by_name(toy, tmp_path, odd, named):
    codes, errors = outcome(toy.start_ranks([["--seed=1"], ["--seed=1"], ["--seed=1", odd]]))
    assert codes == {2} and errors.startswith("error: rank 2 on ") and named in errors
    assert errors.count("error: ") == 1 and not (tmp_path / "runs").exists()


def test_ranks_may_find_the_same_data_at_different_paths_but_not_other_data(resnet, photos):
    (photos.parent / "link").symlink_to(photos)
    words = ["global_batch_size=12", "--max_steps=1"]
    ranks = [[*words, f"--data={photos}"], [*words, "--data=link", "threads=2"]]
    assert outcome(resnet.start_ranks(ranks)) == ({0}, "")
    codes, errors = outcome(resnet.start_ranks([ranks[0], words]))
    assert codes == {2} and "disagree on the data: rank 0 has '48 training" in errors


@pytest.mark.parametrize(("absent", "named"), [({1, 3}, "ranks 1, 3"), ({0}, "rank 0")])
def test_ranks_that_never_come_are_named(toy, absent, named):
    ranks = [None if rank in absent else ["distributed.timeout_seconds=4"] for rank in range(4)]
    codes, errors = outcome(toy.start_ranks(ranks))
    assert codes == {1} and f"{named} did not arrive within 4 s" in errors
    assert all(named in line for line in errors.splitlines()), errors


def test_a_port_that_is_taken_is_named(toy):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        codes, errors = outcome(toy.start_ranks([[], None], port=taken.getsockname()[1]))
    assert codes == {1} and "already in use; set MASTER_PORT" in errors


def test_a_malformed_variable_is_named_and_nproc_stands_apart(toy):
    toy.environment |= {"RANK": "0", "WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1"}
    assert "MASTER_PORT is not set" in toy.refusal()
    toy.environment["MASTER_PORT"] = str(free_port())
    assert "a job of its own" in toy("--nproc=1").stdout
