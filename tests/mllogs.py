"""Reads MLPerf logs, and runs MLPerf's own checker on them."""

import json
import subprocess
import sys


def check(log, ruleset):
    command = [sys.executable, "-m", "mlperf_logging.compliance_checker", "--usage=training"]
    return subprocess.run(
        [*command, f"--ruleset={ruleset}", "--werror", log],
        cwd=log.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def events(log):
    return [json.loads(line.removeprefix(":::MLLOG ")) for line in log.read_text().splitlines()]
