"""`trainmark doctor` on this machine, and on one with a made-up driver."""

import json

import pytest
import torch


def test_reports_the_libraries_that_the_programs_load(trainmark):
    report = json.loads(trainmark("doctor", "--device=cpu", "--json").stdout)
    assert report["findings"] == []
    assert torch.__version__.startswith(report["system"]["libraries"]["LibTorch"])
    assert report["system"]["libtorch"].endswith("libtorch_cpu.so")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, ["GPU 1", "Fake H100, sm_90, 80 GiB", "built for CPUs", "--config=cuda"]),
        ({"FAKE_CUDA_VERSION": "12040"}, ["runs CUDA 12.4", "need 13.0", "driver 580"]),
        ({"FAKE_START_ERROR": "802"}, ["CUDA_ERROR_FAKE", "fabricmanager"]),
    ],
)
def test_says_what_is_wrong_and_how_to_mend_it(trainmark, fake_driver, settings, words):
    trainmark.environment |= fake_driver | settings
    text = trainmark("doctor", code=1).stdout
    assert [word for word in words if word not in text] == [], text


def test_hidden_gpus_are_a_problem_if_one_is_wanted(trainmark, fake_driver):
    trainmark.environment |= fake_driver | {"FAKE_START_ERROR": "100", "CUDA_VISIBLE_DEVICES": ""}
    assert "CUDA_VISIBLE_DEVICES" in trainmark("doctor").stdout
    assert "PROBLEM" in trainmark("doctor", "--device", "cuda", code=1).stdout


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["docter"], "did you mean 'doctor'"),
        (["doctor", "--jsn"], "did you mean '--json'"),
        (["doctor", "--device=gpu"], "--device=gpu"),
        (["check", "--device=cpu", "--jobs=0"], "--jobs=0"),
        (["check", "--speed=resnt"], "did you mean 'resnet'"),
        (["check", "--device=cpu", "--only=dlrn"], "'dlrn'"),
    ],
)
def test_bad_usage_is_named(trainmark, words, named):
    assert named in trainmark.refusal(*words)
