"""Watches the processes and files of a running job."""

import contextlib
import json
import os
import re
import signal
import socket
import time
from pathlib import Path

# With these a job runs until something ends it.
ENDLESS = ["--out=run", "schedule.steps=100000000", "target.enabled=false"]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.005)
    return result


def read(path):
    """A job that resumes may remove the file at any moment."""
    try:
        return path.read_text()
    except FileNotFoundError:
        return ""


def ranks_in_training(run, process=None):
    """Waits until the latest attempt has started its clock, and returns its process ids by rank."""

    def started():
        assert process is None or process.poll() is None, process.communicate()
        return not (run / "summary.json").exists() and "run_start" in read(run / "mllog.txt")

    wait_until(started)
    return [rank["process"] for rank in json.loads(read(run / "environment.json"))["ranks"]]


def is_running(process_id):
    try:
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def listening_addresses(process_ids):
    """In the hexadecimal of /proc/net/tcp."""
    files = " ".join(
        str(file.resolve()) for each in process_ids for file in Path(f"/proc/{each}/fd").iterdir()
    )
    sockets = set(re.findall(r"socket:\[(\d+)\]", files))
    tables = [path.read_text() for path in Path(f"/proc/{process_ids[0]}/net").glob("tcp*")]
    rows = [line.split() for table in tables for line in table.splitlines()[1:]]
    return {row[1].split(":")[0] for row in rows if row[9] in sockets and row[3] == "0A"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def end_group(process):
    """Kills what is left of a process that was started in a session of its own."""
    if process.poll() is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def summary_of(run):
    return json.loads((run / "summary.json").read_text())


def saved_steps(run):
    return sorted(int(path.name[5:]) for path in (run / "checkpoints").glob("step-*[0-9]"))
