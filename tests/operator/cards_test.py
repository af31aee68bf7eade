"""Card health, from a stand-in for NVML that reports on emulated GPUs."""

import json
import os
from pathlib import Path

import pytest

EMULATED = "fast_paths.emulate_gpu=true"


def with_cards(program, fault):
    folder = Path(os.environ["FAKE_NVML"]).absolute().parent
    program.environment |= {"LD_LIBRARY_PATH": str(folder), "FAKE_CARD": fault}


def accept(trainmark, toy, *words, code):
    flags = [f"--workloads={toy.binary}", "--nproc=2", "--tolerance=100000", "--json", "--out=out"]
    done = trainmark("accept", *flags, *words, "--", EMULATED, "probe.seconds=0.01", code=code)
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    ("fault", "cause", "evidence"),
    [
        ("hot", "throttled", "thermally throttled 100% of the time, at up to 91 C"),
        ("brake", "throttled", "power supply"),
        ("ecc", "card_fault", "uncorrectable ECC errors"),
        ("remap", "card_fault", "needs a reset"),
        ("xid", "card_fault", "Xid 48"),
        ("pcie", "card_fault", "runs PCIe 5 x8 where it could run PCIe 5 x16"),
        ("nvlink", "card_fault", "has 17 NVLinks up, and like cards 18"),
        ("lost", "card_fault", "fallen off the bus"),
        ("shared", "contended", "outside the job used its card"),
    ],
)
def test_a_faulty_card_is_named(trainmark, toy, fault, cause, evidence):
    with_cards(trainmark, fault)
    [finding] = accept(trainmark, toy, code=1)["findings"]
    assert (finding["rank"], finding["cause"]) == (1, cause) and evidence in finding["evidence"]


def test_healthy_cards_pass_and_the_report_lists_them(trainmark, toy, tmp_path):
    with_cards(trainmark, "")
    accept(trainmark, toy, code=0)
    page = (tmp_path / "out/report.html").read_text()
    for fact in ["1650000000000", "1650000000001", "580.00", "500 W", "signature"]:
        assert fact in page


def test_a_query_that_the_card_does_not_support_is_no_fault(trainmark, toy):
    with_cards(trainmark, "unsupported")
    assert accept(trainmark, toy, code=0)["findings"] == []


def test_a_missing_library_is_no_fault(trainmark, toy):
    assert accept(trainmark, toy, code=0)["findings"] == []


def test_other_findings_cite_the_card(trainmark, toy):
    with_cards(trainmark, "hot")
    report = accept(trainmark, toy, "--drill=corrupt", "--drill_rank=1", code=1)
    cited = {f["rank"]: "thermally" in f["evidence"] for f in report["findings"][1:]}
    assert cited == {0: False, 1: True}


def test_training_logs_the_cards_and_their_energy(toy, tmp_path):
    with_cards(toy, "hot")
    said = toy("--out=run", "--nproc=2", EMULATED)
    assert "thermally throttled" in said.stdout + said.stderr
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    logged = 0
    for rank, degrees in enumerate([60, 91]):
        lines = (tmp_path / f"run/cards/rank-{rank}.jsonl").read_text().splitlines()
        assert {json.loads(line)["temperature_c"] for line in lines} == {degrees}
        assert summary["cards"][rank]["health"]["power_watts"] == 500
        logged += sum(json.loads(line)["energy_joules"] for line in lines)
    assert logged > 0 and summary["energy_joules"] == pytest.approx(logged, abs=100)


def test_training_without_cards_reports_no_energy(toy, tmp_path):
    assert "energy_joules" not in toy.summary("run")
    assert not (tmp_path / "run/cards").exists()
