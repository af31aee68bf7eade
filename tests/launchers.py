"""The real torchrun, mpirun and Slurm, on hosts that are network namespaces."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hosts import ADDRESSES, Host
from processes import end_group, free_port, wait_until

SLURM_CONF = """
ClusterName=test
SlurmctldHost=gpu03({gpu03})
SlurmUser=root
AuthType=auth/none
AuthInfo=cred_expire=5
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/%n.pid
SlurmdSpoolDir=/run/spool
NodeName=gpu03 NodeAddr={gpu03} CPUs=2
NodeName=gpu04 NodeAddr={gpu04} CPUs=2
PartitionName=all Nodes=gpu[03-04] Default=YES
"""


@pytest.fixture
def hosts(machine, tmp_path):
    other = Host("gpu04", tmp_path)
    machine.connect(other)
    yield [machine, other]
    other.close()


@pytest.fixture
def slurm(hosts, tmp_path):
    """The environment in which Slurm's commands, run on the first host, reach this cluster."""
    if not shutil.which("slurmctld"):
        pytest.skip("Slurm is not installed")
    (tmp_path / "slurm.conf").write_text(SLURM_CONF.format(folder=tmp_path, **ADDRESSES))
    environment = os.environ | {"SLURM_CONF": str(tmp_path / "slurm.conf")}
    for host in hosts:
        host.run("mount", "-t", "tmpfs", "run", "/run")
    daemons = [
        subprocess.Popen([*host.enter, daemon, "-D"], env=environment, start_new_session=True)
        for host, daemon in [(hosts[0], "slurmctld"), (hosts[0], "slurmd"), (hosts[1], "slurmd")]
    ]

    def ask(*words):
        command = [*hosts[0].enter, *words]
        return subprocess.run(command, env=environment, capture_output=True, text=True).stdout

    try:
        wait_until(lambda: ask("sinfo", "--noheader", "--format=%T %D") == "idle 2\n")
        yield environment
        ask("scancel", "--me")
        wait_until(lambda: not ask("squeue", "--noheader"))
    finally:
        for daemon in daemons:
            end_group(daemon)


def torchrun(*options):
    return [
        *[Path(os.environ["PYTHON"]).absolute(), "-m", "torch.distributed.run", "--no-python"],
        *["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={free_port()}"],
        *options,
    ]


def mpirun():
    return [
        Path(os.environ["MPIRUN"]).absolute(),
        "--allow-run-as-root",
        "--oversubscribe",
        "-n",
        2,
    ]


@pytest.fixture(params=[torchrun, mpirun])
def launcher(request, machine, tmp_path):
    # Both listen on every interface, so they get a network of their own.
    return request.param.__name__, [*machine.enter, "env", f"HOME={tmp_path}", *request.param()]
