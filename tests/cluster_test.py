"""Jobs on two hosts, under a real Slurm, and on disks that fail."""

import json
import os
from pathlib import Path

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


def start_on(hosts, program, words):
    variables = {"MASTER_ADDR": "gpu03", "LOCAL_WORLD_SIZE": "1"}
    return program.start_ranks([words] * 2, [host.enter for host in hosts], variables)


def test_two_hosts_train_as_one_does(resnet, brief, hosts, tmp_path):
    words = [*brief, "threads=1"]
    for process in start_on(hosts, resnet, ["--out=run", *words]):
        assert process.communicate()[1] == "" and process.returncode == 0
    local = resnet.summary("local", *words, "--nproc=2")
    assert summary_of(tmp_path / "run")["weights_sha256"] == local["weights_sha256"]
    ranks = json.loads(read(tmp_path / "run/environment.json"))["ranks"]
    assert [(rank["host"], rank["local_rank"]) for rank in ranks] == [("gpu03", 0), ("gpu04", 0)]


def test_a_cut_cable_ends_both_hosts(toy, hosts, tmp_path):
    processes = start_on(hosts, toy, [*ENDLESS, "distributed.timeout_seconds=3"])
    ranks = ranks_in_training(tmp_path / "run", processes[0])
    hosts[1].run("ip", "link", "set", "wire", "down")
    wait_until(lambda: not any(map(is_running, ranks)), seconds=3 + 10)
    assert "no answer from rank 1 on gpu04" in processes[0].communicate()[1]
    assert "no answer from rank 0 on gpu03" in processes[1].communicate()[1]


def test_a_run_folder_that_one_host_cannot_see_is_named(toy, hosts, tmp_path):
    (tmp_path / "local").mkdir()
    hosts[1].run("mount", "-t", "tmpfs", "local", "local")
    errors = "".join(each.communicate()[1] for each in start_on(hosts, toy, ["--out=local/run"]))
    assert errors.startswith("error: rank 1 on gpu04: ") and "all hosts share" in errors


def test_the_batch_script_requeues_and_resumes(toy, hosts, slurm, tmp_path):
    words = ["--seed=1", "schedule.steps=200"]
    script = [Path(os.environ["SBATCH"]).absolute(), toy.binary, *words]
    options = ["--parsable", "--nodes=2", "--ntasks-per-node=2"]
    slow = ["fault.kind=slow_step", "fault.seconds=0.02"]
    job = hosts[0].run("sbatch", *options, *script, *slow, env=slurm).strip()
    run = tmp_path / f"runs/job-{job}"
    ranks_in_training(run)
    # As Slurm does before the time limit.
    hosts[0].run("scancel", "--signal=USR1", job, env=slurm)
    wait_until(lambda: '"finished": true' in read(run / "summary.json"), seconds=180)

    summary = summary_of(run)
    assert "interrupted by SIGUSR1" in read(tmp_path / f"slurm-{job}.out")
    assert summary["resumed_from_step"] > 0
    assert summary["weights_sha256"] == toy.summary("own", *words, "--nproc=4")["weights_sha256"]
    environment = json.loads(read(run / "environment.json"))
    places = [(rank["host"], rank["local_rank"]) for rank in environment["ranks"]]
    assert places == [("gpu03", 0), ("gpu03", 1), ("gpu04", 0), ("gpu04", 1)]
    assert environment["launcher"] == "srun"


def test_a_program_in_a_batch_script_is_one_rank_and_under_srun_several(
    toy, hosts, slurm, tmp_path
):
    both = '"$0" --out=alone && srun --nodes=1 "$0" --out=step'
    (tmp_path / "job").write_text(f"#!/bin/sh\nsh -c '{both}' \"$1\"\n")
    hosts[0].run("sbatch", "--wait", "--nodes=1", "--ntasks=2", "job", toy.binary, env=slurm)
    assert [summary_of(tmp_path / run)["world_size"] for run in ["alone", "step"]] == [1, 2]


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("cause", ["No space left on device", "Read-only file system"])
def test_a_disk_that_fails_leaves_the_earlier_checkpoints_whole(
    toy, machine, tmp_path, ranks, cause
):
    def run(*more, code):
        process = toy.start("--out=run", "--resume", *words, *more, under=machine.enter)
        printed = process.communicate()
        assert process.returncode == code, printed
        return printed

    words = ["--seed=1", f"--nproc={ranks}", "ballast=100000"]
    run("--max_steps=1", code=0)
    machine.run("mount", "-t", "tmpfs", "-o", "size=2m", "small", "run/checkpoints")
    run("--max_steps=16", code=0)
    if cause.startswith("Read-only"):
        machine.run("mount", "-o", "remount,ro", "run/checkpoints")
    [error] = run(code=1)[1].splitlines()
    assert error.startswith("error: step 24 was not saved: ") and cause in error
    assert summary_of(tmp_path / "run")["status"] == "failed"
    inside = Path(f"/proc/{machine.holder.pid}/root{tmp_path}/run")
    assert saved_steps(inside) == [8, 16] and not (inside / "checkpoints/.partial").exists()

    machine.run("mount", "-o", "remount,rw,size=20m", "run/checkpoints")
    assert "resuming after step 16" in run(code=0)[0]
    straight = toy.summary("straight", *words)
    assert summary_of(tmp_path / "run")["weights_sha256"] == straight["weights_sha256"]
