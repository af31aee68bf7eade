"""`trainmark` as the one command: its workloads, help, version and cache."""

import fcntl
import json
import re
import shlex

import pytest
from clicks import Clicks


def commands_in(overview):
    return re.findall(r"^  (\w+)  +\S", overview, re.MULTILINE)


def test_a_workload_runs_under_it_and_records_the_version(trainmark, tmp_path):
    version = trainmark("--version").stdout
    assert version == trainmark("dlrm", "--version").stdout
    trainmark("--cache=kept", "dlrm", "--out=run", "--seed=1")
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert summary["target_met"]
    assert version == f"trainmark {summary['version']} (commit {summary['commit']})\n"
    trainmark("report", "run", "--cache=kept")
    assert version.removeprefix("trainmark ").strip() in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize("program", [[], ["llama"]])
def test_each_commands_example_uses_only_flags_that_its_help_lists(trainmark, program):
    commands = commands_in(trainmark(*program, "--help").stdout)
    assert len(commands) >= 9
    for command in commands:
        flags, example = trainmark(*program, command, "--help").stdout.split("\nexample:\n")
        words = shlex.split(example.split(" -- ")[0])
        assert words[1] == command
        assert all(word.split("=")[0] in flags for word in words if word.startswith("--"))
        assert ("--resume" in flags) == (command in ["train", "config"])


def test_help_for_a_mistyped_command_names_the_right_one(trainmark):
    overview = trainmark("resnet", "help").stdout
    assert overview.startswith("usage: ")
    correction = "unknown command 'evl'; did you mean 'eval'?\n\n"
    assert trainmark("resnet", "evl", "--help").stdout == correction + overview


@pytest.mark.parametrize(
    ("word", "key"),
    [
        ("lr=0.1", "'schedule.peak_learning_rate'"),
        ("optimizer.lr=0.1", "'schedule.peak_learning_rate'"),
        ("epochs=3", "'schedule.epochs'"),
        ("batch_size=8", "'global_batch_size'"),
        ("seed=1", "--seed=1"),
        ("run.weights=model", "--weights=model"),
        ("--max_new_tokens=8", "generation.max_tokens="),
    ],
)
def test_a_familiar_word_suggests_the_key(trainmark, word, key):
    assert f"did you mean {key}" in trainmark.refusal("llama", word)


def test_predictions_reach_their_file_while_the_program_runs(trainmark, tmp_path):
    Clicks(5000).write(tmp_path / "day_0")
    trainmark("dlrm", "--data=day_0", "--out=run", "--max_steps=1")
    process = trainmark.start("dlrm", "predict", "--weights=run", "--data=day_0", "--out=p.jsonl")
    # The pipe holds only a part of the output, so the program cannot have ended.
    first = process.stdout.readline()
    assert (tmp_path / "p.jsonl.partial").read_text().startswith(first)
    assert not (tmp_path / "p.jsonl").exists()
    printed = first + process.stdout.read()
    assert process.wait() == 0 and (tmp_path / "p.jsonl").read_text() == printed
    assert not (tmp_path / "p.jsonl.partial").exists()


def items(trainmark, *words):
    return json.loads(trainmark("cache", *words, "--json").stdout)["items"]


def test_pruning_keeps_a_vocabulary_unless_it_is_named(trainmark, tmp_path):
    Clicks(2000).write(tmp_path / "day_0")
    train = ["dlrm", "--data=day_0", "--seed=1", "--max_steps=2", "input.ids=renumbered"]
    trainmark(*train, "--out=run")
    predict = ["dlrm", "predict", "--weights=run", "--data=day_0"]
    expected = trainmark(*predict).stdout
    before = sum(item["bytes"] for item in items(trainmark, "list"))

    for words in [[], ["criteo-v1"]]:
        [kept] = [item for item in items(trainmark, "prune", *words) if "criteo-v1" in item["name"]]
        assert kept["has_vocabulary"] and kept["bytes"] < before / 10
        assert trainmark(*predict).stdout == expected
        trainmark(*train)
    items(trainmark, "prune")
    assert items(trainmark, "prune", kept["name"]) == []
    assert "run prepare" in trainmark(*predict, code=2).stderr


def test_pruning_leaves_the_users_files_and_work_in_progress(trainmark, tmp_path):
    names = ["photos/a.jpg", "elsewhere/b", "tokens-v1/busy/lock", "tokens-v1/idle/lock"]
    files = [tmp_path / "mine" / name for name in names]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text("x")
    (tmp_path / "mine/tokens-v1/link").symlink_to(tmp_path / "mine/elsewhere")
    for name in ["photos", "..", "tokens-v1/../photos"]:
        assert "has no" in trainmark.refusal("cache", "prune", name, "--cache=mine")
    with files[2].open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "kept tokens-v1/busy" in trainmark("cache", "prune", "--cache=mine").stdout
    assert [file.exists() for file in files] == [True, True, True, False]
