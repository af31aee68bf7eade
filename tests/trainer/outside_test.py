"""examples/spirals, built as docs/extending.md says: elsewhere, against a git URL of this code."""

import json
import math
import os
import shutil
import subprocess
import tarfile

import pytest
from conftest import program
from safetensors.numpy import load_file


def run(folder, *words, code=0):
    # The others are this test's, and would make Bazel act as it does within a test.
    variables = {name: os.environ[name] for name in ["PATH", "TRAINMARK_CACHE"]}
    variables |= {"HOME": str(folder), "USER": "user"}
    done = subprocess.run(words, cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trainmark")
    with tarfile.open(os.environ["SOURCES"]) as archive:
        archive.extractall(folder, filter="data")
    run(folder, "git", "init", "--initial-branch=main")
    run(folder, "git", "add", ".")
    run(folder, "git", "-c", "user.name=test", "-c", "user.email=", "commit", "--message=All")
    return folder


@pytest.fixture(scope="module")
def workspace(clone):
    folder = shutil.copytree(clone / "examples/spirals", clone.with_name("spirals"))
    setup = folder / "WORKSPACE"
    setup.write_text(setup.read_text().replace("/path/to/trainmark", str(clone)))
    preset = folder / "tiny.textproto"
    preset.write_text(preset.read_text(), encoding="utf-8-sig", newline="\r\n")
    # Optimising would double the time.
    with (folder / ".bazelrc").open("a") as options:
        options.write("build --compilation_mode=fastbuild\n")
    try:
        run(folder, clone / "tools/bazel", "build", "//:spirals")
        yield folder
    finally:
        run(folder, clone / "tools/bazel", "clean", "--expunge")


@pytest.fixture
def spirals(workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("SPIRALS", str(workspace / "bazel-bin/spirals"))
    yield from program("SPIRALS", tmp_path)


@pytest.mark.parametrize("words", [["precision=fp32"], ["precision=bf16", "--nproc=2"]])
def test_it_trains_to_its_target_and_logs(spirals, tmp_path, words):
    summary = spirals.summary("run", "--seed=1", *words)
    assert summary["target_met"] and summary["precision"] == words[0].split("=")[1]
    assert summary["world_size"] == len(words) and summary["eval_samples"] == 4096
    assert '"status": "success"' in (tmp_path / "run/mllog.txt").read_text()
    assert any("eval.accuracy" in line.get("data", {}) for line in spirals.metrics("run"))
    assert any((tmp_path / "run/tensorboard").iterdir())


def test_it_resumes_exactly(spirals):
    words = ["--seed=1", "--nproc=2", "target.enabled=false", "schedule.epochs=2"]
    spirals("--out=parts", "--max_steps=70", *words)
    resumed = spirals.summary("parts", "--resume", "--nproc=2")
    assert resumed["resumed_from_step"] == 70
    assert resumed["weights_sha256"] == spirals.summary("whole", *words)["weights_sha256"]


def test_it_has_every_command(spirals, tmp_path):
    trained = spirals.summary("run", "--seed=1", "precision=fp32")
    assert spirals.summary("eval", "eval", "--weights=run")["metrics"] == trained["metrics"]
    assert spirals.summary("bench", "bench")["samples_per_second"] > 0
    assert "Of the hidden layer." in spirals("config").stdout
    assert "'width'" in spirals.refusal("widht=8")

    spirals("export", "--weights=run")
    assert load_file(tmp_path / "model.safetensors")["output.weight"].shape == (3, 64)

    angles = [2 + 2 * math.pi * arm / 3 for arm in range(3)]
    (tmp_path / "data").mkdir()
    for name in ["train.txt", "val.txt"]:
        points = "".join(f"{math.cos(angle)} {math.sin(angle)} 0\r\n" for angle in angles)
        (tmp_path / "data" / name).write_text(points)
    assert "3 training and 3 validation" in spirals("prepare", "--data=data").stdout
    lines = spirals("predict", "--weights=run", "--data=data/val.txt").stdout.splitlines()
    assert [json.loads(line)["arm"] for line in lines] == [0, 1, 2]
    (tmp_path / "bare.txt").write_text(points.replace(" 0\r", ""))
    assert spirals("predict", "--weights=run", "--data=bare.txt").stdout.splitlines() == lines


def test_it_refuses_other_points(spirals, tmp_path):
    (tmp_path / "data").mkdir()
    for name in ["train.txt", "val.txt"]:
        (tmp_path / "data" / name).write_text("1 2 0\n3 4 1.0e+00\n")
    spirals("--data=data", "--out=run", "--max_steps=1", "global_batch_size=2")
    (tmp_path / "data/train.txt").write_text("1 2 1\n3 4 0\n")
    assert "other samples" in spirals.refusal("--out=run", "--resume")
    for line in ["1 2 3", "1 2", "1,2,0", "1 2 0.5", "1e39 2 0"]:
        (tmp_path / "data/val.txt").write_text(line)
        assert f"val.txt: '{line}'" in spirals.refusal("--data=data")


def test_its_compile_commands_compile(clone, workspace):
    run(workspace, clone / "tools/compile_commands")
    [entry] = json.loads((workspace / "compile_commands.json").read_text())
    assert entry["file"] == "spirals.cc"
    run(
        entry["directory"],
        *entry["arguments"],
        "-fsyntax-only",
        "-Wno-unused-command-line-argument",
    )


def test_it_passes_the_linter_until_a_fault_is_added(clone, workspace):
    aspect = "--aspects=@trainmark//tools/lint:clang_tidy.bzl%clang_tidy"
    lint = [clone / "tools/bazel", "build", aspect, "--output_groups=clang_tidy", "//..."]
    run(workspace, *lint)
    with (workspace / "spirals.cc").open("a") as source:
        source.write("namespace trainmark { bool Empty(torch::Tensor X) { return !X.numel(); } }")
    said = run(workspace, *lint, code=1)
    assert "readability-identifier-naming" in said and "unnecessary-value-param" in said
