"""`trainmark score`, `compare` and `report`, on runs whose times are set here."""

import json
import os
import re
import shutil
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

STORED = Path(__file__).parents[1] / "stored"


def line(key, seconds=0, value=None, **metadata):
    event = {"time_ms": 1e12 + 1000 * seconds, "key": key, "value": value, "metadata": metadata}
    return f"0: :::MLLOG {json.dumps(event)}\r\n"


def write_logs(folder, minutes, benchmark="ssd"):
    """As another submitter's: with other output between the lines, and from two ranks."""
    folder.mkdir(exist_ok=True)
    for i, length in enumerate(minutes):
        text = line("submission_benchmark", value=benchmark) + "Loading \xe9\n"
        text += 2 * line("run_start", i) + line("eval_accuracy", i + 1, float("nan"))
        status = "success" if length > 0 else "aborted"
        text += 2 * line("run_stop", i + 60 * abs(length), status=status)
        (folder / f"result_{i}.txt").write_bytes(text.encode("latin-1"))


def test_the_score_drops_both_ends_and_a_failure_is_the_slowest(trainmark, tmp_path):
    def score(minutes, code=0):
        write_logs(tmp_path / "logs", minutes)
        [result] = json.loads(trainmark("score", "logs", "--json", code=code).stdout)["results"]
        return result

    assert "needs 5 runs, and this has 4" in score([3, 1, 2, 10], code=1)["no_score_because"]
    result = score([3, 1, 2, 10, 7])
    assert result["score_minutes"] == 4
    assert result["seconds"]["deviation"] == pytest.approx(60 * np.std([3, 1, 2, 10, 7], ddof=1))
    assert score([3, -1, 2, 10, 8])["score_minutes"] == 7
    assert "2 runs failed" in score([3, -1, -2, 10, 8], code=1)["no_score_because"]
    (tmp_path / "logs/scaling.json").write_text('{"scaling_factor": 1.5}')
    assert score([3, 1, 2, 10, 7])["score_minutes"] == 6


def test_odd_files_are_named(trainmark, tmp_path):
    (tmp_path / "logs").mkdir()
    for command in [["score"], ["report"], ["compare", "logs"], ["package", "--org=a", "--out=b"]]:
        assert f"{tmp_path}/logs holds no MLPerf log" in trainmark.refusal(*command, "logs")
    write_logs(tmp_path / "logs", [3, 1, 2, 10, 8])
    (tmp_path / "logs/notes.txt").write_text("some text")
    cut = tmp_path / "logs/result_1.txt"
    cut.write_bytes(cut.read_bytes()[:-150])
    (tmp_path / "logs/latest").symlink_to("result_4.txt")
    (tmp_path / "logs/self").symlink_to(".")
    os.mkfifo(tmp_path / "logs/pipe")
    said = trainmark("score", "logs")
    assert re.search("result_1.txt .* cut off before run_stop", said.stdout)
    assert "score: 7 minutes" in said.stdout and "logs/notes.txt is left out" in said.stderr
    (tmp_path / "logs/result_5.txt").write_text("srun: error: node failed")
    assert "2 runs failed" in trainmark("score", "logs", code=1).stdout
    (tmp_path / "logs/result_5.txt").unlink()
    shutil.copy(tmp_path / "logs/result_0.txt", cut)
    assert "result_1.txt is a copy of result_0.txt" in trainmark("score", "logs", code=1).stdout


@pytest.fixture
def campaign(resnet, tmp_path):
    """Copies one real run, and gives each copy its samples, and its seconds for each of them."""
    words = ["--seed=1", "--max_steps=4", "logging.every_steps=1", "global_batch_size=8"]
    resnet("--out=seed", *words, "submission.org=<script>alert(1)</script>")
    random = np.random.default_rng(0)

    def make(name, samples=1e5, step=1e-3, evaluation=2e-4, runs=5):
        factors = random.normal(1, 0.01, (runs, 3)) * [samples, step, evaluation]
        for i, (count, *costs) in enumerate(factors):
            run = shutil.copytree(tmp_path / "seed", tmp_path / name / f"run-{i}")
            summary = json.loads((run / "summary.json").read_text())
            summary |= {"samples": count, "train_samples_per_second": 1 / costs[0]}
            (run / "summary.json").write_text(json.dumps(summary))
            log = line("submission_benchmark", value="resnet") + line("run_start", i)
            (run / "mllog.txt").write_text(
                log + line("run_stop", i + count * sum(costs), status="success")
            )
        return factors

    return make


def test_compare_blames_the_cause_of_a_gap(trainmark, campaign):
    def compare(name, *words, code=0):
        return json.loads(trainmark("compare", "base", name, "--json", *words, code=code).stdout)

    base = campaign("base")
    campaign("same")
    assert compare("same")["verdict"] == "no_significant_difference"
    changes = {"step_speed": {"step": 1.2e-3}, "samples": {"samples": 1.2e5}}
    for cause, change in (changes | {"evaluation": {"evaluation": 4e-4}}).items():
        factors = campaign(cause, **change)
        answer = compare(cause, code=1)
        assert (answer["verdict"], answer["cause"]) == ("regression", cause)
        assert [name for name, one in answer["causes"].items() if one["significant"]] == [cause]
        parts = sum(one["seconds"] for one in answer["causes"].values())
        assert parts == pytest.approx(answer["gap_seconds"])
        assert compare(cause, "--threshold=30%")["verdict"] == "no_significant_difference"
        welch = stats.ttest_ind(factors[:, 0], base[:, 0], equal_var=False)
        ours = answer["causes"]["samples"]
        margin = ours["margin_seconds"] * (ours["b"] - ours["a"]) / ours["seconds"]
        assert 0.999 < 2 * margin / np.ptp(welch.confidence_interval(0.99)) < 1.15
    campaign("single", step=2e-3, samples=2e5, runs=1)
    assert compare("single", code=1)["cause"] == "step_speed"
    assert "improvement from step_speed" in trainmark("compare", "step_speed", "base").stdout


def test_compare_lists_differences_and_refuses_unlike_runs(trainmark, resnet, photos):
    for out, words in {
        "a": [],
        "tuned": ["schedule.peak_learning_rate=0.05", "threads=1"],
        "recipe": ["label_smoothing=0.1"],
        "data": [f"--data={photos}"],
    }.items():
        resnet(f"--out={out}", "--max_steps=2", *words)
    answer = json.loads(trainmark("compare", "a", "tuned", "--json", "--threshold=1e6").stdout)
    assert set(answer["configuration"]) == {"schedule.peak_learning_rate", "threads"}
    assert "label_smoothing: 0 -> 0.1" in trainmark.refusal("compare", "a", "recipe")
    assert "train_samples: 2400 -> 48" in trainmark.refusal("compare", "a", "data")
    resnet("--out=longer", "--max_steps=3")
    assert "with --max_steps=3" in trainmark.refusal("compare", "a", "longer")
    trainmark("compare", "a", "recipe", "--unlike", "--threshold=1e6")
    resnet("--out=longer", "--resume", "--max_steps=4")
    assert "resumed" in trainmark("compare", "a", "longer", code=1).stdout


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(file.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_keeps_text_as_text(trainmark, campaign, tmp_path):
    campaign("<img src=x>")
    trainmark("report", "<img src=x>")
    page = Page(tmp_path / "<img src=x>/report.html")
    names = [tag for tag, _ in page.tags]
    assert not {"script", "img"} & set(names) and names.count("polyline") == 3 * 5
    assert [one["href"] for _, one in page.tags if "href" in one or "src" in one] == ["data:,"]
    for text in ["<script>alert(1)</script>", "<img src=x>", "target 0.85", "waiting for input"]:
        assert text in page.text


@pytest.mark.parametrize("run", ["run-v1", "dlrm-run-v1"])
def test_stored_runs_are_still_read(trainmark, tmp_path, run):
    answer = json.loads(trainmark("report", STORED / run, "--out=a.html", "--json").stdout)
    assert answer["runs"][0]["scored"] is False and "Runs" in Page(tmp_path / "a.html").text


def test_a_log_of_any_release_is_known_as_ours(trainmark, resnet, tmp_path):
    resnet("--out=run", "--max_steps=1")
    for folder in [STORED / "run-v1", tmp_path / "run"]:
        shutil.copy(folder / "mllog.txt", tmp_path / "alone.txt")
        [result] = json.loads(trainmark("score", "alone.txt", "--json", code=1).stdout)["results"]
        assert result["unscored_because"] == ["the data is not the benchmark's"]


def test_compare_takes_logs_alone(trainmark, tmp_path):
    def write(name, epochs=4, epoch_seconds=100, evaluation_seconds=10, samples=1000):
        (tmp_path / name).mkdir()
        for i in range(3):
            stop = epochs * epoch_seconds + i
            text = line("submission_benchmark", value="ssd") + line("train_samples", value=samples)
            text += line("run_start") + line("eval_start", stop)
            stop += epochs * evaluation_seconds
            text += line("eval_accuracy", stop, 0.5, epoch_num=epochs) + line("eval_stop", stop)
            (tmp_path / name / f"result_{i}.txt").write_text(
                text + line("run_stop", stop, status="success")
            )

    write("base")
    changes = {"samples": {"epochs": 5}, "step_speed": {"epoch_seconds": 120}}
    for cause, change in (changes | {"evaluation": {"evaluation_seconds": 30}}).items():
        write(cause, **change)
        answer = json.loads(trainmark("compare", "base", cause, "--json", code=1).stdout)
        assert answer["cause"] == cause
        assert answer["causes"][cause]["seconds"] == pytest.approx(answer["gap_seconds"], rel=0.01)
    write("other", samples=2000)
    assert "train_samples: 1000 -> 2000" in trainmark.refusal("compare", "base", "other")
    write_logs(tmp_path / "slow", [10, 10.1, 10.2])
    write_logs(tmp_path / "fast", [8, 8.1, 8.2])
    said = trainmark("compare", "slow", "fast")
    assert "improvement from time" in said.stdout and said.stderr == ""
