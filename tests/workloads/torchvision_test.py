"""Weights pass between Trainmark and PyTorch, and mean the same in both."""

import json

import huggingface_hub
import pytest
import torch
import torchvision
import transformers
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


def test_published_weights_pick_the_classes_that_pytorch_picks(resnet, sample_data, tmp_path):
    weights = huggingface_hub.hf_hub_download(
        "timm/resnet50.a1_in1k", "model.safetensors", cache_dir=tmp_path / "hub"
    )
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


def test_microsofts_folder_picks_the_classes_that_transformers_picks(resnet, sample_data, tmp_path):
    folder = tmp_path / "resnet-50"
    for name in ["config.json", "preprocessor_config.json", "model.safetensors"]:
        huggingface_hub.hf_hub_download("microsoft/resnet-50", name, local_dir=folder)
    # At this size both sides crop without resizing, and so see the same pixels.
    (tmp_path / "photos").mkdir()
    for file in sorted((sample_data / "imagenet-sample/images").glob("*/*"))[::5]:
        Image.open(file).convert("RGB").resize((256, 256)).save(
            tmp_path / f"photos/{file.stem}.png"
        )
    records = predict(resnet, folder, "photos", "precision=fp32")
    model = transformers.AutoModelForImageClassification.from_pretrained(folder)
    processor = transformers.AutoImageProcessor.from_pretrained(folder)
    with torch.no_grad():
        images = [Image.open(record["file"]) for record in records]
        expected = model(**processor(images, return_tensors="pt")).logits.argmax(1).tolist()
    assert len(records) == 50
    assert [record["label"] for record in records] == [model.config.id2label[i] for i in expected]


def test_an_export_loads_into_torchvision(resnet, photos, tmp_path):
    words = ["--preset=torchvision", f"--data={photos}", "global_batch_size=4", "--max_steps=8"]
    resnet("--out=run", "--seed=1", *words, "schedule.peak_learning_rate=0.001")
    resnet("export", "--weights=run")
    # At this size both sides crop without resizing, and so see the same pixels.
    Image.open(photos / "val/red/1.png").resize((256, 256)).save(tmp_path / "one.png")
    [record] = predict(resnet, "run", "one.png", "precision=fp32")
    [expected] = probabilities(tmp_path / "model.safetensors", [tmp_path / "one.png"])
    assert record["class"] == expected.argmax()
    assert record["probability"] == pytest.approx(float(expected.max()), rel=1e-3)
