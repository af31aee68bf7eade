"""Qualification of the fast paths, on emulated GPUs. tests/toy/fast_paths.h plants the faults."""

import json
import os
import shutil
import signal
from pathlib import Path

import pytest
from processes import is_running, summary_of, wait_until

EMULATED = ["--seed=1", "fast_paths.emulate_gpu=true"]
TOY_PATHS = ["difference", "graph", "momentum", "prefetch", "product", "sum"]


def rejections(summary):
    return {one["path"]: one["cause"] for one in summary["qualification"]["rejected"]}


def trial_of(process):
    """Waits for the child process that a run qualifies in."""
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return int(wait_until(children.read_text))


def test_the_first_run_qualifies_and_the_next_starts_from_the_cache(toy):
    said = toy("--out=first", *EMULATED).stdout
    assert "comparing whole steps" in said and "qualified just now" in said
    first = summary_of(toy.folder / "first")
    assert (first["fast_paths"], first["graph_replays"]) == (TOY_PATHS, first["steps"])

    second = toy.summary("second", *EMULATED, "--seed=2", "schedule.peak_learning_rate=0.02")
    assert (second["fast_paths"], second["qualification"]["source"]) == (TOY_PATHS, "cache")
    for out, change in enumerate(["global_batch_size=6", "precision=bf16", "ballast=9"]):
        assert toy.summary(out, *EMULATED, change)["qualification"]["source"] == "trials"


def test_a_wrong_result_a_crash_and_a_hang_each_cost_only_their_own_path(toy):
    toy.environment["TOY_FAULTS"] = "product=wrong,sum=crash,difference=hang"
    words = [*EMULATED, "fast_paths.timeout_seconds=2"]
    said = toy("--out=run", *words).stdout
    run = summary_of(toy.folder / "run")
    assert rejections(run) == {"product": "wrong", "sum": "crash", "difference": "hang"}
    assert run["fast_paths"] == ["graph", "momentum", "prefetch"]
    assert "product is off, since it gave wrong results" in said and "by 5%" in said
    assert "Segmentation fault" in said and "had not ended after 2" in said
    assert run["metrics"] == pytest.approx(toy.summary("cpu", "--seed=1")["metrics"], rel=1e-3)

    again = toy.summary("again", *words)
    assert (again["qualification"]["source"], rejections(again)) == ("cache", rejections(run))


@pytest.mark.parametrize(
    ("fault", "evidence"), [("gradient", "a gradient"), ("stray", "in 3 of 3 like steps")]
)
def test_a_fault_that_no_result_shows_is_found(toy, fault, evidence):
    toy.environment["TOY_FAULTS"] = f"sum={fault}"
    run = toy.summary("run", *EMULATED)
    assert run["fast_paths"] == TOY_PATHS[:-1]
    assert evidence in run["qualification"]["rejected"][0]["evidence"]
    scored = toy.summary("eval", "eval", "--weights=run", "fast_paths.emulate_gpu=true")
    assert rejections(scored) == {"sum": "wrong"} and scored["metrics"] == run["metrics"]


def test_the_users_word_outranks_qualification(toy):
    toy.environment["TOY_FAULTS"] = "product=wrong,sum=hang"
    run = toy.summary("run", *EMULATED, "fast_paths.on=product", "fast_paths.off=sum")
    assert (run["fast_paths"], rejections(run)) == (TOY_PATHS[:-1], {})
    for kernels, paths in {"all": TOY_PATHS[:-1], "reference": []}.items():
        run = toy.summary(kernels, *EMULATED, f"kernels={kernels}", "fast_paths.off=sum")
        assert run["fast_paths"] == paths and "qualification" not in run


def test_a_path_that_fails_on_one_card_is_off_on_all_and_a_finding(toy, trainmark):
    under = [(), ("env", "TOY_FAULTS=sum=wrong"), ()]
    words = ["probe", *EMULATED, "probe.seconds=0.01"]
    ranks = toy.start_ranks([words] * 3, under)
    stdout, stderr = ranks[0].communicate()
    assert [rank.wait() for rank in ranks] == [0] * 3 and "wrong results on rank 1" in stderr
    trial = {"workload": "toy"}
    for line in stdout.splitlines():
        trial |= json.loads(line)
    assert trial["work"]["fast_paths"] == TOY_PATHS[:-1]

    def judge(code):
        file = trainmark.folder / "measurements.json"
        file.write_text(json.dumps({"format_version": 1, "trials": [trial]}))
        flags = [f"--measurements={file}", "--json", "--tolerance=100000"]
        return json.loads(trainmark("accept", *flags, code=code).stdout)

    assert [(one["rank"], one["cause"]) for one in judge(1)["findings"]] == [(1, "fast_path")]
    trial["qualification"]["rejected"][0]["cause"] = "slower"
    assert "slower on rank 1" in " ".join(judge(0)["notes"])
    trial["qualification"]["rejected"][0]["ranks"] = [0, 1, 2]
    assert "sum qualified on no" in " ".join(judge(0)["notes"])

    # The card has been mended, and its old verdict is not held against it.
    ranks = toy.start_ranks([words] * 3)
    assert '"rejected":[]' in ranks[0].communicate()[0]


def test_a_baseline_fixes_the_set(trainmark):
    flags = ["--device=cpu", "--nproc=1", "--tolerance=100000", "--workloads=dlrm"]
    keys = ["--", "fast_paths.emulate_gpu=true", "probe.seconds=0.01", "probe.samples_per_rank=4"]
    trainmark(
        "accept", *flags, "--out=a", "--save_baseline=good.json", *keys, "fast_paths.off=cross"
    )
    trainmark("accept", *flags, "--out=b", "--baseline=good.json", *keys)
    [trial] = json.loads((trainmark.folder / "b/measurements.json").read_text())["trials"]
    assert trial["qualification"]["source"] == "configuration"
    assert "graph" in trial["work"]["fast_paths"] and "cross" not in trial["work"]["fast_paths"]


def test_a_resumed_run_keeps_its_set_unless_the_card_differs(toy, tmp_path):
    toy.environment["TOY_FAULTS"] = "sum=wrong"
    toy("--out=run", *EMULATED, "--max_steps=10")
    del toy.environment["TOY_FAULTS"]
    shutil.rmtree(tmp_path / "cache")
    assert toy.summary("run", "--resume", "--max_steps=20")["fast_paths"] == TOY_PATHS[:-1]
    assert not (tmp_path / "cache").exists()
    said = toy("--out=run", "--resume", "--nproc=2", "--max_steps=22").stdout
    assert "capturing the graph on all ranks" in said and "comparing" not in said
    assert summary_of(tmp_path / "run")["fast_paths"] == TOY_PATHS[:-1]
    shutil.copytree(tmp_path / "run", tmp_path / "anew", symlinks=True)
    assert toy.summary("anew", "--resume", "fast_paths.qualified_on=")["fast_paths"] == TOY_PATHS
    assert toy.summary("new", "--preset=run/config.textproto")["fast_paths"] == TOY_PATHS

    config = tmp_path / "run/config.textproto"
    config.write_text(config.read_text().replace('qualified_on: "', 'qualified_on: "Older '))
    assert toy.summary("run", "--resume")["fast_paths"] == TOY_PATHS


def test_a_campaign_keeps_the_set_of_its_first_run(trainmark, tmp_path):
    start = ["campaign", "--workload=dlrm", "--out=runs", "--keep_cache"]
    keys = ["--", "fast_paths.emulate_gpu=true", "target.enabled=false", "schedule.steps=2"]
    trainmark.start(*start, "--runs=1", *keys).communicate()
    shutil.rmtree(tmp_path / "cache")
    trainmark.start(*start, "--runs=2", *keys).communicate()
    first, second = (summary_of(tmp_path / f"runs/run-{number}") for number in [1, 2])
    assert [run["qualification"]["source"] for run in [first, second]] == [
        "trials",
        "configuration",
    ]
    assert "graph" in first["fast_paths"] and first["fast_paths"] == second["fast_paths"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_run_that_is_stopped_leaves_no_verdict_and_no_process(toy, tmp_path, ending):
    process = toy.start("--out=run", *EMULATED, variables={"TOY_FAULTS": "sum=hang"})
    child = trial_of(process)
    if ending == signal.SIGINT:
        os.killpg(process.pid, ending)
    else:
        process.send_signal(ending)
    assert process.wait() == (75 if ending == signal.SIGINT else -ending)
    wait_until(lambda: not is_running(child))
    assert not list(tmp_path.glob("cache/**/*.json"))
    assert toy.summary("run", *EMULATED)["fast_paths"] == TOY_PATHS


def test_jobs_that_start_together_qualify_once_and_a_damaged_verdict_is_redone(toy, tmp_path):
    jobs = [toy.start(f"--out={number}", *EMULATED) for number in range(3)]
    said = [job.communicate()[0] for job in jobs]
    assert sum("comparing whole steps" in text for text in said) == 1
    assert all(summary_of(tmp_path / str(n))["fast_paths"] == TOY_PATHS for n in range(3))

    [record] = tmp_path.glob("cache/**/*.json")
    for out, text in enumerate(
        [record.read_text()[:99], record.read_text().replace('"graph"', '"x"')]
    ):
        record.write_text(text)
        run = toy.summary(f"damaged-{out}", *EMULATED)
        assert (run["fast_paths"], run["qualification"]["source"]) == (TOY_PATHS, "trials")


def test_it_does_without_a_cache_and_refuses_a_wrong_path_first(toy, tmp_path):
    (tmp_path / "file").write_text("")
    assert "will qualify again" in toy("--cache=file/below", *EMULATED).stdout
    refused = toy("--data=absent", *EMULATED, code=2)
    assert "absent does not exist" in refused.stderr and "qualifying" not in refused.stdout


def test_evaluation_qualifies_without_a_training_step(resnet):
    resnet("--out=run", "--seed=1", "--max_steps=1", "generated.validation_samples=8")
    run = resnet.summary("eval", "eval", "--weights=run", "fast_paths.emulate_gpu=true")
    assert run["fast_paths"] == ["batch_norm", "nvjpeg", "pixels", "prefetch"]


def test_a_stored_run_with_bare_names_resumes_with_them(resnet, tmp_path):
    run = shutil.copytree(Path(__file__).parents[1] / "stored/fast-paths-run-v1", tmp_path / "run")
    assert "on: [graph, momentum]" in (run / "config.textproto").read_text()
    resumed = resnet.summary("run", "--resume", "--max_steps=3")
    assert (resumed["resumed_from_step"], resumed["graph_replays"]) == (1, 2)
    assert "batch_norm" not in resumed["fast_paths"]
    assert "on: [graph, momentum]" in (run / "config.textproto").read_text()
