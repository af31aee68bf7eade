"""Ordinary training records where each rank's time goes, and warns of a straggler."""

import json

import pytest

TWO_RANKS = ["--out=run", "--nproc=2", "schedule.steps=130", "loader.threads=1"]


def train(toy, kind, *words):
    fault = [f"fault.kind={kind}", "fault.rank=1", "fault.seconds=0.03"]
    console = toy(*TWO_RANKS, *fault, *words).stdout
    return console, json.loads((toy.folder / "run/summary.json").read_text())


@pytest.mark.parametrize(
    ("kind", "cause", "part"),
    [("slow_step", "slow_compute", "compute_time"), ("slow_input", "slow_input", "data_wait")],
)
def test_a_straggler_is_named_once(toy, kind, cause, part):
    console, summary = train(toy, kind, "ballast=0")
    assert console.count("warning: rank 1 on ") == 1
    assert {each["rank"]: each["cause"] for each in summary["stragglers"]}[1] == cause
    waiter, straggler = summary["rank_times"]
    assert straggler[part] > waiter[part] and waiter["collective_wait"] > waiter["compute_time"]


def test_with_sharded_weights_uneven_compute_is_expected(toy):
    _, summary = train(toy, "slow_step")
    assert "slow_compute" not in [each["cause"] for each in summary["stragglers"]]
    assert summary["rank_times"][1]["compute_time"] > 0.029
