"""Weights pass between Trainmark and PyTorch, and mean the same in both."""

import json

import huggingface_hub
import pytest
import torch
import torchvision
from PIL import Image
from safetensors.torch import load_file


def probabilities(weights, files):
    model = torchvision.models.resnet50().eval()
    model.load_state_dict(load_file(weights))
    transform = torchvision.models.ResNet50_Weights.IMAGENET1K_V1.transforms()
    images = torch.stack([transform(Image.open(file).convert("RGB")) for file in files])
    with torch.no_grad():
        return torch.cat([model(batch) for batch in images.split(10)]).softmax(1)


def predict(resnet, weights, folder, *words):
    printed = resnet(
        "predict", "--preset=torchvision", f"--weights={weights}", f"--data={folder}", *words
    )
    return [json.loads(line) for line in printed.stdout.splitlines()]


def test_published_weights_pick_the_classes_that_pytorch_picks(resnet, sample_data):
    weights = huggingface_hub.hf_hub_download("timm/resnet50.a1_in1k", "model.safetensors")
    runs = {
        precision: predict(
            resnet, weights, sample_data / "imagenet-sample/images", f"precision={precision}"
        )
        for precision in ["fp32", "auto"]
    }
    expected = probabilities(weights, [record["file"] for record in runs["fp32"]]).argmax(1)
    assert len(expected) == 250
    for precision, records in runs.items():
        same = int((torch.tensor([record["class"] for record in records]) == expected).sum())
        print(f"{precision}: {same} of 250")
        assert same >= 245


def test_an_export_loads_into_torchvision(resnet, photos, tmp_path):
    words = ["--preset=torchvision", f"--data={photos}", "global_batch_size=4", "--max_steps=8"]
    resnet("--out=run", "--seed=1", *words, "schedule.peak_learning_rate=0.001")
    resnet("export", "--weights=run")
    records = predict(resnet, "run", photos / "val/red", "precision=fp32")
    expected = probabilities(tmp_path / "model.safetensors", [record["file"] for record in records])
    for record, theirs in zip(records, expected, strict=True):
        assert record["probability"] == pytest.approx(float(theirs[record["class"]]), rel=0.01)
        assert record["probability"] == pytest.approx(float(theirs.max()), rel=0.01)
