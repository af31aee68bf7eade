"""From campaigns to a package, with MLPerf's own checkers as the judges."""

import csv
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from mlperf_logging.rcp_checker import rcp_checker

ACCEPTED = "PACKAGE CHECKER FOUND NO ERRORS"
IMAGINED_RUN = Path(os.environ["IMAGINED_RUN"]).absolute()
BRIEF = ["target.enabled=false", "schedule.steps=3", "schedule.warmup_steps=0"]
FEW = [*BRIEF, "generated.validation_samples=8"]


def mlperf(tool, *words, folder):
    """Returns all that it printed, since some of them exit with 0 whatever they find."""
    command = [sys.executable, "-m", f"mlperf_logging.{tool}", *map(str, words)]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


def test_three_campaigns_become_an_open_package(trainmark, tmp_path):
    platform = "submission.platform=rack 7; $(touch made)"
    for workload, words in {"resnet": FEW, "dlrm": [], "maskrcnn": FEW, "video": BRIEF}.items():
        flags = [f"--workload={workload}", f"--out=runs/{workload}", "--keep_cache"]
        trainmark("campaign", *flags, "--", platform, "submission.org=Acme", *words)
    printed = trainmark("package", "runs", "--org=Acme", "--out=out", "--json").stdout
    answer, tree, system = json.loads(printed), tmp_path / "out/Acme", "rack_7____touch_made_"
    assert answer["ruleset"] == "3.1.0" and answer["warnings"] == []
    assert "cooling" in answer["to_fill"][f"Acme/systems/{system}.json"]
    assert len(list(tmp_path.glob("out/Acme-unofficial/results/*/video/result_*.txt"))) == 5

    def check():
        return mlperf("package_checker", tree, "training", "3.1.0", folder=tmp_path)

    said = check()
    assert ACCEPTED in said and "does not comply" not in said and "Skipping" not in said
    description = tree / f"systems/{system}.json"
    said = mlperf("system_desc_checker", description, "training", "3.1.0", folder=tmp_path)
    assert "checker passed" in said
    fields = json.loads(description.read_text())
    assert "UNSCORED" in fields["sw_notes"] and fields["accelerators_per_node"] == "0"
    assert int(fields["host_processor_vcpu_count"]) > 0

    mlperf("result_summarizer", tree, "training", "3.1.0", "--csv=scores.csv", folder=tmp_path)
    [theirs] = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    for place in ["runs", tree]:
        results = json.loads(trainmark("score", place, "--json").stdout)["results"]
        ours = {one["benchmark"]: one["score_minutes"] for one in results}
        for name in ["resnet", "maskrcnn", "dlrm_dcnv2"]:
            assert ours[name] == pytest.approx(float(theirs[name]), rel=1e-9)

    code = tree / "benchmarks/resnet/implementations"
    with tarfile.open(code / "trainmark/trainmark-source.tar.gz") as archive:
        assert {".bazelrc", "tools/bazel", "workloads/resnet/main.cc"} < set(archive.getnames())
    (tmp_path / "trainmark").mkdir()
    (tmp_path / "trainmark/bazel-bin").symlink_to(Path.cwd())
    script = [code / system / "run_and_time.sh", "--out=again", "--max_steps=1"]
    subprocess.run(script, cwd=tmp_path, env=trainmark.environment, check=True)
    assert "$(touch made)" in (tmp_path / "again/mllog.txt").read_text()
    assert not list(tmp_path.rglob("made"))

    assert "exists" in trainmark.refusal("package", "runs", "--org=Acme", "--out=out")
    for log in sorted(tree.glob("results/*/resnet/result_*.txt"))[:2]:
        log.write_text(log.read_text().replace("run_stop", "other"))
    assert ACCEPTED not in check()


def imagine(folder, *words, seeds=5, recipe=("resnet", "--preset=imagenet")):
    """Writes at least five logs. With fewer seeds, the last repeat the first at later times."""
    folder.mkdir()
    for seed in range(seeds):
        run = folder.with_name(f"{folder.name}-{seed}")
        closed = [*recipe, "submission.division=closed", "submission.org=Acme"]
        subprocess.run(
            [IMAGINED_RUN, *closed, f"--seed={seed}", f"--out={run}", *words], check=True
        )
        shutil.move(run / "mllog.txt", folder / f"result_{seed}.txt")
    for number in range(seeds, 5):
        first = (folder / "result_0.txt").read_text()
        later = first.replace('"time_ms": 1', f'"time_ms": {number + 1}')
        (folder / f"result_{number}.txt").write_text(later)


def test_a_closed_package_passes_every_check(trainmark, tmp_path):
    imagine(tmp_path / "logs")
    said = trainmark("package", "logs", "--org=Acme", "--system=big", "--out=out")
    assert "ruleset 4.0.0" in said.stdout and "describes this machine" in said.stderr
    tree = tmp_path / "out/Acme"
    said = mlperf("package_checker", tree, "training", "4.0.0", folder=tmp_path)
    assert ACCEPTED in said and "does not comply" not in said
    assert "Running Seed Checker" in said and "RCP Test Passed" in said
    words = ["--rcp_usage=training", "--rcp_version=4.0.0", tree / "results/big/resnet"]
    mlperf("rcp_checker", *words, folder=tmp_path)

    [result] = json.loads(trainmark("score", "logs", "--json").stdout)["results"]
    theirs = json.loads((tree / "results/big/resnet/scaling.json").read_text())["scaling_factor"]
    assert result["scaling_factor"] == pytest.approx(theirs, rel=1e-9) and theirs > 1

    def check_repository():
        return mlperf("repo_checker", tree, "training", "4.0.0", folder=tmp_path)

    assert "ERROR" not in check_repository()
    (tree / ".bazelrc").touch()
    assert "ERROR" in check_repository()


@pytest.mark.parametrize(("benchmark", "target"), [("llama31_8b", 3.3), ("llama2_70b_lora", 0.925)])
def test_ten_closed_llama_logs_pass_the_current_rounds_checks(
    trainmark, tmp_path, benchmark, target
):
    imagine(tmp_path / "logs", seeds=10, recipe=("llama", f"--preset={benchmark}"))
    said = trainmark("package", "logs", "--org=Acme", "--system=big", "--out=out")
    assert "ruleset 6.1.0" in said.stdout and "below 1" not in said.stderr
    tree = tmp_path / "out/Acme"
    scaling = tree / f"results/big/{benchmark}/scaling.json"
    ours = json.loads(scaling.read_text())["scaling_factor"]
    scaling.unlink()
    said = mlperf("package_checker", tree, "training", "6.1.0", folder=tmp_path)
    # The checker also reports no errors for a benchmark that it skips.
    assert ACCEPTED in said and "Skipping" not in said and "does not comply" not in said
    assert said.count(f"Compliance checks: training_6.1.0/closed_{benchmark}.yaml") == 10
    assert "Running Seed Checker" in said and "RCP Test Passed: RCP found" in said
    assert ours == pytest.approx(json.loads(scaling.read_text())["scaling_factor"]) and ours > 1

    for log in sorted((tmp_path / "logs").iterdir()):
        log.write_text(
            re.sub(r'("eval_accuracy", "value": )[\d.]+', rf"\g<1>{target + 0.01}", log.read_text())
        )
    assert f"does not reach {target}" in trainmark.refusal(
        "package", "logs", "--org=Acme", "--out=high"
    )


def test_an_open_llama_campaign_is_packaged_with_a_warning(trainmark, tmp_path):
    flags = ["--workload=llama", "--out=runs", "--keep_cache"]
    trainmark("campaign", *flags, "--", *BRIEF, "submission.org=Acme", "bench.peak_tflops=1")
    said = trainmark("package", "runs", "--org=Acme", "--out=out")
    assert "has no loss below 1" in said.stderr and "no honest run" in said.stderr
    assert len(list(tmp_path.glob("out/Acme/results/*/llama31_8b/result_*.txt"))) == 10


@pytest.mark.parametrize(
    ("benchmark", "ruleset", "epochs"),
    [
        ("resnet", "4.0.0", 30),
        ("maskrcnn", "3.1.0", 11),
        ("dlrm", "2.1.0", 1.5),
        ("dlrm_dcnv2", "6.0.0", 0.5),
        ("llama31_8b", "6.1.0", 150_000),
        ("llama2_70b_lora", "6.1.0", 2_900),
    ],
)
def test_scores_are_scaled_as_by_mlperfs_checker(trainmark, tmp_path, benchmark, ruleset, epochs):
    published = (
        Path(rcp_checker.__file__).with_name(f"training_{ruleset}") / f"rcps_{benchmark}.json"
    )
    sizes = sorted(point["BS"] for point in json.loads(published.read_text()).values())
    batches = [sizes[0] // 2, *sizes, sizes[-1] - 1, sizes[-1] + 1]
    unit = "samples_count" if benchmark.startswith("llama") else "epoch_num"
    for batch, run in itertools.product(batches, range(10 if ruleset >= "6" else 5)):
        events = [
            ("submission_benchmark", benchmark, {}),
            ("submission_division", "closed", {}),
            ("global_batch_size", batch, {}),
            ("run_start", None, {}),
            ("eval_accuracy", 0.9, {unit: epochs * (1 + run / 100)}),
            ("run_stop", None, {"status": "success"}),
        ]
        lines = [
            json.dumps(
                {"time_ms": 1000 * run + i, "key": key, "value": value, "metadata": metadata}
            )
            for i, (key, value, metadata) in enumerate(events)
        ]
        (tmp_path / f"logs/{batch}").mkdir(parents=True, exist_ok=True)
        (tmp_path / f"logs/{batch}/result_{run}.txt").write_text(
            "".join(f":::MLLOG {line}\n" for line in lines)
        )
    # The checker no longer knows how many runs the original DLRM has.
    rcp_checker.submission_runs["training"].setdefault("dlrm", 5)
    results = json.loads(trainmark("score", "logs", "--json").stdout)["results"]
    assert len(results) == len(batches)
    for result in results:
        *_, theirs = rcp_checker.check_directory(
            result["folder"], "training", ruleset, False, False, rcp_pass="pruned_rcps"
        )
        assert result["scaling_factor"] == pytest.approx(theirs, rel=1e-8), result["folder"]


def test_what_the_closed_division_forbids_is_not_packaged(trainmark, tmp_path):
    def refusal(folder, *words):
        return trainmark.refusal("package", folder, "--org=Acme", "--out=out", *words)

    imagine(tmp_path / "decay", "optimizer.weight_decay=0.0003", seeds=1)
    assert "lars_opt_weight_decay is 0.0003" in refusal("decay")
    imagine(tmp_path / "seeds", seeds=1)
    assert "has the seed of" in refusal("seeds")
    assert "try My_Lab" in refusal("seeds", "--org=My Lab")
    assert "resnet has" in refusal("seeds", "--ruleset=6.0.0")
    (tmp_path / "seeds/result_0.txt").unlink()
    assert "needs 5 runs" in refusal("seeds")

    trainmark("campaign", "--workload=resnet", "--out=tiny", "--keep_cache", "--", *FEW)
    for log in tmp_path.glob("tiny/*/mllog.txt"):
        log.write_text(log.read_text().replace('"open"', '"closed"'))
    assert "the data is generated" in refusal("tiny")
    for config in tmp_path.glob("tiny/*/config.textproto"):
        shutil.copy(
            config.with_name("mllog.txt"), tmp_path / f"seeds/result_{config.parent.name}.txt"
        )
    for log in tmp_path.glob("seeds/result_?.txt"):
        log.unlink()
    assert "the data is not the benchmark's" in refusal("seeds")
    config.write_text(config.read_text().replace("momentum: 0.9", "momentum: 0.8"))
    assert "optimizer.momentum" in refusal("tiny")
    assert not (tmp_path / "out").exists()
