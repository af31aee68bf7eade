"""Jobs on two hosts, under a real Slurm, and on disks that fail."""

import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest
from footage import scene, write_video
from processes import (
    ENDLESS,
    is_running,
    listening_addresses,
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


def test_mpich_joins_its_processes_as_one_job(toy, machine, tmp_path):
    if not shutil.which("mpiexec.hydra"):
        pytest.skip("MPICH is not installed")
    process = toy.start("--seed=1", under=[*machine.enter, "mpiexec.hydra", "-n", "2"])
    assert process.communicate()[1] == "" and process.returncode == 0
    [run] = (tmp_path / "runs").iterdir()
    own = toy.summary("own", "--seed=1", "--nproc=2")
    assert summary_of(run)["weights_sha256"] == own["weights_sha256"]
    assert json.loads(read(run / "environment.json"))["launcher"] == "hydra"


def test_ranks_beside_rank_0_find_its_store_too(toy, hosts, tmp_path):
    places = [hosts[0].enter, hosts[0].enter, hosts[1].enter]
    for process in toy.start_ranks([["--out=run"]] * 3, places, {"MASTER_ADDR": "gpu03"}):
        assert process.communicate()[1] == "" and process.returncode == 0


def test_a_control_groups_limits_are_respected(resnet, machine, tmp_path):
    machine.run("mount", "-t", "tmpfs", "groups", "/sys/fs/cgroup")
    # Files of both versions, for whichever this machine has.
    machine.run(
        "sh",
        "-c",
        "cd /sys/fs/cgroup; mkdir memory cpu cpu,cpuacct; for group in . */; do "
        "echo 50000 100000 >$group/cpu.max; echo 3000000000 >$group/memory.max; done",
    )
    resnet.environment.pop("OMP_NUM_THREADS", None)
    resnet.start("--out=run", "--max_steps=1", under=machine.enter).communicate()
    [rank] = json.loads(read(tmp_path / "run/environment.json"))["ranks"]
    assert (rank["threads"], rank["memory_bytes"]) == (1, 3_000_000_000)


def test_a_full_disk_is_named_before_training_and_not_blamed_on_a_video(
    toy, video, machine, tmp_path
):
    def errors(program, *words, code):
        process = program.start(*words, under=machine.enter)
        stderr = process.communicate()[1]
        assert process.returncode == code, stderr
        return stderr

    (tmp_path / "small").mkdir()
    machine.run("mount", "-t", "tmpfs", "-o", "size=1m", "small", "small")
    assert "needs room for 5 checkpoints" in errors(
        toy, "--out=small/run", "ballast=100000", code=2
    )
    write_video(tmp_path / "a.mp4", [scene(i / 20) for i in range(60)], 4)
    said = errors(video, "prepare", "--data=a.mp4", "--cache=small", "input.size=128", code=1)
    assert "No space left on device" in said and "damaged" not in said


def test_a_cut_cable_ends_both_hosts(toy, hosts, tmp_path):
    processes = start_on(hosts, toy, [*ENDLESS, "distributed.timeout_seconds=3"])
    ranks = ranks_in_training(tmp_path / "run", processes[0])
    # 192.0.2.3, although that host finds its own name on loopback.
    assert listening_addresses(ranks[:1]) == {"030200C0"}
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
    options = ["--parsable", "--nodes=2", "--ntasks-per-node=2", "--time=30"]
    slow = ["fault.kind=slow_step", "fault.seconds=0.02"]
    job = hosts[0].run("sbatch", *options, *script, *slow, env=slurm).strip()
    run = tmp_path / f"runs/job-{job}"
    ranks = ranks_in_training(run)
    [deadline] = re.findall(r"--deadline=(\d+)", read(Path(f"/proc/{ranks[0]}/cmdline")))
    assert 1500 < int(deadline) - time.time() <= 1800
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

    words = ["--seed=1", f"--nproc={ranks}", "ballast=100000", "checkpoint.keep_latest=0"]
    run("--max_steps=1", code=0)
    machine.run("mount", "-t", "tmpfs", "-o", "size=3m", "small", "run/checkpoints")
    run("--max_steps=16", code=0)
    saved = [8, 16] if cause.startswith("Read-only") else [8, 16, 24]
    if cause.startswith("Read-only"):
        machine.run("mount", "-o", "remount,ro", "run/checkpoints")
    [error] = run(code=1)[1].splitlines()
    assert error.startswith(f"error: step {saved[-1] + 8} was not saved: ") and cause in error
    assert summary_of(tmp_path / "run")["status"] == "failed"
    inside = Path(f"/proc/{machine.holder.pid}/root{tmp_path}/run")
    assert saved_steps(inside) == saved and not (inside / "checkpoints/.partial").exists()

    machine.run("mount", "-o", "remount,rw,size=20m", "run/checkpoints")
    assert f"resuming after step {saved[-1]}" in run(code=0)[0]
    straight = toy.summary("straight", *words)
    assert summary_of(tmp_path / "run")["weights_sha256"] == straight["weights_sha256"]
