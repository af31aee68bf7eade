"""`trainmark accept --duration` on real ranks. Speed is judged in verdict_test.py."""

import json
import signal

import pytest
from processes import end_group, read, wait_until


@pytest.fixture
def words(toy):
    flags = ["--device=cpu", "--json", "--out=out", "--nproc=2", "--tolerance=100000"]
    return ["accept", *flags, f"--workloads={toy.binary}"]


def burn_in_so_far(folder):
    trials = json.loads(read(folder / "out/measurements.json") or "{}").get("trials", [{}])
    return trials[0].get("burn_in", {"checks": 0})


def test_it_trains_checks_and_times_checkpoints(trainmark, words, tmp_path):
    done = trainmark(*words, "--duration=5s", "--", "probe.seconds=0.01")
    assert "burning in" in done.stderr
    burn_in = burn_in_so_far(tmp_path)
    assert burn_in["seconds"] >= 5 and burn_in["checks"] > 0 and burn_in["wrong_checks"] == []
    assert burn_in["checkpoints"][0]["ranks"] == 2 and burn_in["checkpoints"][0]["bytes"] > 0
    goodput = json.loads(done.stdout)["workloads"][0]["goodput"]
    assert goodput["seconds"]["wall"] == pytest.approx(burn_in["seconds"], abs=0.02)
    assert 0 < goodput["share"] < 1
    left = sorted(path.name for path in (tmp_path / "out").iterdir())
    assert left == ["measurements.json", "report.html", "toy.txt", "verdict.json"]
    again = trainmark("accept", "--measurements=out", "--json", "--tolerance=100000")
    assert again.stdout == done.stdout


def test_a_rare_corruption_is_found_and_a_signal_keeps_the_verdict(trainmark, words, tmp_path):
    drill = ["--drill=rare_corruption", "--drill_rank=1"]
    process = trainmark.start(*words, "--duration=100s", *drill, "--", "probe.seconds=0.01")
    wait_until(lambda: "corrupt" in read(tmp_path / "out/verdict.json"), 110)
    process.send_signal(signal.SIGTERM)
    report = json.loads(process.communicate()[0])
    assert process.returncode == 75
    assert [(f["rank"], f["cause"]) for f in report["findings"]] == [(1, "corrupt")]


def test_a_killed_burn_in_leaves_a_verdict_that_is_no_pass(trainmark, words, tmp_path):
    process = trainmark.start(*words, "--duration=5m", "--", "probe.seconds=0.01")
    wait_until(lambda: burn_in_so_far(tmp_path)["checks"] > 0)
    end_group(process)
    assert json.loads(read(tmp_path / "out/verdict.json"))["verdict"] == "inconclusive"
    again = trainmark("accept", "--measurements=out", "--tolerance=100000", code=3)
    assert "has run for only" in again.stdout


@pytest.mark.parametrize("duration", ["4", "-1h", "4 hours", "inf", ""])
def test_a_duration_needs_a_unit(trainmark, duration):
    assert "--duration" in trainmark.refusal("accept", f"--duration={duration}")
