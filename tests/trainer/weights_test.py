"""Weights keep their meaning wherever they are copied, or the program says that they do not."""

import json
import shutil

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

UNUSUAL = ["input.size=16", "input.mean=0,0,0", "model.classes=3", "global_batch_size=12"]


@pytest.fixture
def trained(resnet, photos):
    """Leaves `run` and its export, `model.safetensors`, and returns the run's summary."""
    summary = resnet.summary("run", f"--data={photos}", "--max_steps=4", *UNUSUAL)
    resnet("export", "--weights=run")
    return summary


@pytest.mark.parametrize(
    "words",
    [
        ["--weights=model.safetensors"],
        ["--weights=model.safetensors", "--preset=tiny"],
        ["--weights=copy"],
        ["--weights=run/checkpoints"],
    ],
)
def test_weights_predict_as_their_run_does(resnet, photos, trained, tmp_path, words):
    shutil.copytree(tmp_path / "run/checkpoints/step-00000004", tmp_path / "copy")
    expected = resnet("predict", f"--data={photos}", "--weights=run").stdout
    printed = resnet("predict", f"--data={photos}", *words, "--out=p.jsonl")
    assert printed.stdout == expected == (tmp_path / "p.jsonl").read_text()
    assert "warning" not in printed.stderr


def test_an_export_holds_no_path_and_is_not_scored_on_generated_data(resnet, trained, tmp_path):
    with safe_open(tmp_path / "model.safetensors", "numpy") as export:
        assert str(tmp_path) not in json.dumps(export.metadata())
    assert "needs --data" in resnet.refusal("eval", "--weights=model.safetensors")


def test_another_input_than_in_training_draws_a_warning(resnet, photos, trained):
    words = [f"--data={photos}", "--weights=model.safetensors", "model.classes=3", "--max_steps=1"]
    printed = resnet(*words).stdout
    assert "trained: input.size: 16 -> 32" in printed and printed.count("warning") == 2


def test_weights_without_class_names_need_a_full_list(resnet, photos):
    resnet("--out=run", "--max_steps=1")
    words = ["eval", "--weights=run", f"--data={photos}"]
    assert "do not name their 10 classes" in resnet.refusal(*words)
    (photos / "classes.txt").write_text("\n".join([*"abcdefg", "red", "green", "blue"]))
    assert "warning" not in resnet(*words).stdout


def test_weights_that_are_not_finite_are_refused(resnet, tmp_path):
    resnet("--out=run", "--max_steps=1")
    resnet("export", "--weights=run")
    tensors = load_file(tmp_path / "model.safetensors")
    tensors["fc.bias"][3] = np.nan
    save_file(tensors, tmp_path / "bad.safetensors")
    assert "fc.bias is not finite" in resnet.refusal("--weights=bad.safetensors")


def test_an_overflow_does_not_pass_for_a_low_score(resnet, tmp_path):
    assert "not finite" not in resnet("--out=run", "--max_steps=1").stdout
    resnet("export", "--weights=run")
    tensors = load_file(tmp_path / "model.safetensors")
    vast = {name: tensor * 1e20 for name, tensor in tensors.items() if tensor.ndim > 1}
    save_file(tensors | vast, tmp_path / "vast.safetensors")
    words = ["eval", "--weights=vast.safetensors", "--nproc=2", "allow.unfit_weights=true"]
    assert resnet(*words, code=1).stderr.count("the model's output is not finite") == 1


def test_a_file_that_stands_for_weights_is_quoted(resnet, tmp_path):
    (tmp_path / "pointer.pth").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "git-lfs" in resnet.refusal("eval", "--weights=pointer.pth")


def test_export_does_not_pass_for_a_pytorch_checkpoint(resnet, trained):
    assert "safetensors" in resnet.refusal("export", "--weights=run", "--out=model.pth")
