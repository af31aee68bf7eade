"""`trainmark accept` on real ranks. No test here depends on how fast they are."""

import json
import signal

import pytest
from processes import read, wait_until

# Speed is judged in verdict_test.py.
BRIEF = ["--device=cpu", "--json", "--out=out", "--tolerance=100000"]
SMALL = ["--", "probe.seconds=0.01", "probe.samples_per_rank=4"]


def accept(trainmark, *words, code, under=(), variables=None):
    process = trainmark.start("accept", *BRIEF, *words, *SMALL, under=under, variables=variables)
    stdout, stderr = process.communicate()
    assert process.returncode == code, stdout + stderr
    report = json.loads(stdout)
    assert report == json.loads(read(trainmark.folder / "out/verdict.json"))
    return report, [(finding["rank"], finding["cause"]) for finding in report["findings"]]


def trials_of(trainmark):
    return json.loads(read(trainmark.folder / "out/measurements.json"))["trials"]


def test_every_workload_is_measured_and_the_record_gives_the_same_verdict(trainmark):
    names = ["dlrm", "llama", "maskrcnn", "resnet", "video"]
    report, _ = accept(trainmark, "--nproc=2", f"--workloads={','.join(names)}", code=0)
    for name, figures in zip(names, report["workloads"], strict=True):
        assert (figures["workload"], figures["world_size"]) == (name, 2)
        assert figures["scaling_efficiency"] > 0 and min(figures["bandwidth"].values()) > 0
    for trial in trials_of(trainmark):
        assert trial["sharded"] == (trial["workload"] == "dlrm")
        assert all(waiting == 0 for _, _, waiting in trial["alone"][1])
        assert all(waiting > 0 for _, _, waiting in trial["together"][1])
        first, second = (rank["cores"] for rank in trial["environment"]["ranks"])
        assert first != second
    again = trainmark("accept", "--measurements=out", "--json", "--tolerance=100000")
    assert json.loads(again.stdout) == report


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("drill", ["hang", "crash", "corrupt"])
def test_a_drill_is_found_without_being_told(trainmark, drill, rank):
    words = ["--nproc=3", "--timeout=5", f"--drill={drill}", f"--drill_rank={rank}"]
    assert accept(trainmark, *words, code=1)[1] == [(rank, drill)]
    assert "drill" not in read(trainmark.folder / "out/measurements.json")


def test_the_drill_contended_takes_time_from_its_rank(trainmark):
    words = ["--nproc=1", "--drill=contended", "--drill_rank=0", "--", "probe.seconds=1"]
    assert "training on each device alone" in trainmark("accept", *BRIEF, *words).stderr
    assert trials_of(trainmark)[0]["contention"][0] > 0.25


def test_of_two_that_disagree_both_are_suspects(trainmark):
    _, found = accept(trainmark, "--nproc=2", "--drill=corrupt", "--drill_rank=1", code=1)
    assert found == [(0, "corrupt"), (1, "corrupt")]


@pytest.mark.parametrize("drill", ["hang", "crash"])
def test_a_single_rank_that_fails_is_named(trainmark, drill):
    words = ["--nproc=1", "--timeout=2", f"--drill={drill}", "--drill_rank=0"]
    assert accept(trainmark, *words, code=1)[1] == [(0, drill)]


def test_under_a_launcher_one_rank_reports(trainmark, launcher):
    report, _ = accept(trainmark, "--workloads=resnet,dlrm", code=0, under=launcher[1])
    assert [figures["world_size"] for figures in report["workloads"]] == [2, 2]
    assert trials_of(trainmark)[1]["environment"]["launcher"] == launcher[0]


@pytest.mark.parametrize("rank", [0, 1])
def test_under_a_launcher_a_crash_is_reported(trainmark, launcher, rank):
    words = ["--drill=crash", f"--drill_rank={rank}"]
    report, found = accept(trainmark, *words, code=1, under=launcher[1])
    assert (found, report["exclude"]) == ([(rank, "crash")], "gpu03")


def test_under_srun_the_host_to_exclude_is_named(trainmark, hosts, slurm):
    srun = [*hosts[0].enter, "srun", "--nodes=2", "--ntasks-per-node=1"]
    words = ["--timeout=5", "--drill=hang", "--drill_rank=1"]
    variables = {"SLURM_CONF": slurm["SLURM_CONF"]}
    report, found = accept(trainmark, *words, code=1, under=srun, variables=variables)
    assert (found, report["exclude"]) == ([(1, "hang")], "gpu04")


def test_a_rank_that_never_starts_is_named(trainmark):
    [first] = trainmark.start_ranks([["accept", *BRIEF, "--timeout=1"], None])
    [finding] = json.loads(first.communicate()[0])["findings"]
    assert (finding["rank"], first.returncode) == (1, 1) and "not arrive" in finding["evidence"]


def test_without_the_first_rank_nothing_succeeds(trainmark):
    [second] = trainmark.start_ranks([None, ["accept", *BRIEF, "--timeout=1"]])
    assert "no verdict" in second.communicate()[1] and second.returncode == 1


def test_a_workload_that_refuses_its_keys_loses_nothing_of_those_before(trainmark):
    words = [*BRIEF, "--nproc=1", "--workloads=resnet,dlrm", *SMALL, "model.classes=10"]
    assert "model.classes" in trainmark("accept", *words, code=2).stderr
    assert [trial["workload"] for trial in trials_of(trainmark)] == ["resnet"]


def test_a_refusal_leaves_nothing_in_the_way_of_the_corrected_command(trainmark, tmp_path):
    trainmark("accept", *BRIEF, "--nproc=1", "--", "no_such_key=1", code=2)
    assert list((tmp_path / "out").iterdir()) == []
    trainmark("accept", "--device=cpu", "--nproc=1", "--", "no_such_key=1", code=2)
    assert list((tmp_path / "runs").iterdir()) == []


def test_a_signal_gives_no_verdict(trainmark, tmp_path):
    process = trainmark.start("accept", *BRIEF, "--", "probe.seconds=1000")
    wait_until((tmp_path / "out").exists)
    process.send_signal(signal.SIGTERM)
    verdict, said = process.communicate()
    assert verdict == "" and "no verdict" in said and process.returncode == 75


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--workloads=resnet,dlmr"], "dlrm"),
        (["--drill=hang"], "go together"),
        (["--nproc=2", "--drill=hang", "--drill_rank=2"], "the last rank is 1"),
        (["--device=cuda"], "cuda"),
        (["--drill=slow_lnik", "--drill_rank=0"], "slow_link"),
        (["--drill=late_slowdown", "--drill_rank=0"], "--duration"),
        (["--", "--help"], "measured nothing"),
        (["--", "probe.second=1"], "probe.seconds"),
    ],
)
def test_a_mistake_is_no_verdict(trainmark, words, cause):
    done = trainmark("accept", *words, code=2)
    assert cause in done.stderr and done.stdout == ""


def test_a_workload_from_elsewhere_is_named_by_its_path(trainmark, toy):
    drill = ["--drill=corrupt", "--drill_rank=1", "--json", "--", "probe.seconds=0.2"]
    said = trainmark("accept", f"--workloads={toy.binary}", "--nproc=3", *drill, code=1).stdout
    verdict = json.loads(said)
    assert [one["workload"] for one in verdict["workloads"]] == ["toy"]
    assert 1 in [finding["rank"] for finding in verdict["findings"]]
