"""Mask R-CNN starts from the weights of others, and they load its own."""

import pickle
import re

import numpy as np
import pytest
import torch
import torchvision
from PIL import Image
from safetensors.torch import load_file, save_file
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone

# One step that changes nothing, on small made-up images.
STILL = [
    "--max_steps=1",
    "global_batch_size=1",
    "schedule.peak_learning_rate=0",
    "schedule.warmup_steps=0",
    "generated.training_samples=1",
    "generated.validation_samples=1",
    "input.min_size=64",
    "input.max_size=64",
    "model.rpn.test_proposals=8",
    "model.box_head.samples=8",
]
SMALL_HEADS = ["model.channels=16", "model.box_head.width=16"]


def exported(maskrcnn, *words):
    maskrcnn("--out=run", *STILL, *words)
    maskrcnn("export", "--weights=run", "--out=model.safetensors")
    return load_file(maskrcnn.folder / "model.safetensors")


def random_resnet():
    weights = torchvision.models.resnet50().state_dict()
    for tensor in weights.values():
        if tensor.dim() == 1:
            tensor.uniform_(0.3, 0.5)
    return weights


def detectron_name(name):
    name = re.sub(r"^layer(\d)\.(\d+)\.", lambda m: f"res{int(m[1]) + 1}_{m[2]}_branch", name)
    name = re.sub(r"branch(conv|bn)(\d)", lambda m: f"branch2{' abc'[int(m[2])]}_{m[1]}", name)
    for ours, theirs in {
        "downsample.0": "1_conv",
        "downsample.1": "1_bn",
        "bn1": "res_conv1_bn",
        "conv1.weight": "conv1_w",
        "_conv.weight": "_w",
        ".weight": "_s",
        ".bias": "_b",
    }.items():
        name = name.replace(ours, theirs)
    return name


def test_torchvisions_model_loads_under_its_former_names_and_takes_ours_back(maskrcnn, tmp_path):
    model = MaskRCNN(resnet_fpn_backbone(backbone_name="resnet50", weights=None), 91)
    former = {}
    for name, tensor in model.state_dict().items():
        name = re.sub(r"(_blocks\.\d|head\.conv)(\.0)+", r"\1", name)
        former[
            re.sub(r"mask_head\.(\d)\.0", lambda m: f"mask_head.mask_fcn{int(m[1]) + 1}", name)
        ] = tensor
    assert "rpn.head.conv.bias" in former and "roi_heads.mask_head.mask_fcn4.weight" in former
    torch.save(former, tmp_path / "coco.pth")
    ours = exported(maskrcnn, "--preset=torchvision", "--weights=coco.pth")
    assert all(ours[name].equal(tensor) for name, tensor in model.state_dict().items())
    model.load_state_dict(ours)


def test_the_backbone_starts_from_torchvisions_resnet(maskrcnn, tmp_path):
    weights = random_resnet()
    torch.save(weights, tmp_path / "resnet50.pth")
    ours = exported(
        maskrcnn, "--preset=torchvision", "model.backbone_weights=resnet50.pth", *SMALL_HEADS
    )
    assert all(
        ours["backbone.body." + name].equal(weights[name]) for name in weights if "fc." not in name
    )
    said = maskrcnn.refusal("--preset=coco", "model.backbone_weights=resnet50.pth", *SMALL_HEADS)
    assert "needs the strides and input of preset torchvision" in said
    # A trained model does not need the file any more.
    (tmp_path / "resnet50.pth").unlink()
    maskrcnn("eval", "--weights=run")


def test_the_backbone_starts_from_a_run_of_ours(maskrcnn, resnet, tmp_path):
    resnet("--out=resnet", "--max_steps=2", "model.backbone.stem=large")
    resnet("export", "--weights=resnet", "--out=resnet.safetensors")
    ours = exported(maskrcnn, "model.backbone_weights=resnet", "model.backbone.norm=frozen")
    weights = load_file(tmp_path / "resnet.safetensors")
    assert all(
        ours["backbone.body." + name].equal(weights[name]) for name in weights if "fc." not in name
    )
    assert "do not fit" in maskrcnn.refusal("--preset=coco", "model.backbone_weights=resnet")
    said = maskrcnn.refusal("model.backbone_weights=resnet", "input.mean=0,0,0")
    assert "was trained with another input.mean" in said


def test_the_backbone_starts_from_detectrons_pickle(maskrcnn, tmp_path):
    weights = {
        name: tensor
        for name, tensor in random_resnet().items()
        if name.endswith(("weight", "bias"))
    }
    blobs = {detectron_name(name): tensor.numpy() for name, tensor in weights.items()}
    assert {
        "res_conv1_bn_s",
        "res2_0_branch1_w",
        "res4_5_branch2c_bn_b",
        "res5_2_branch2b_w",
    } <= blobs.keys()
    blobs["conv1_b"] = np.zeros(64, np.float32)
    file = tmp_path / "R-50.pkl"
    words = ["--preset=coco", "model.backbone_weights=R-50.pkl", *SMALL_HEADS]
    weights["conv1.weight"] = weights["conv1.weight"].flip(1)
    for protocol, contents in {2: blobs, 4: {"blobs": blobs}, 5: blobs}.items():
        file.write_bytes(pickle.dumps(contents, protocol))
        maskrcnn(f"--out={protocol}", *STILL, *words)
        ours = load_file(tmp_path / f"{protocol}/checkpoints/step-00000001/shard-00000.safetensors")
        for name in weights:
            assert "fc." in name or ours["model/backbone.body." + name].equal(weights[name]), name

    del blobs["res3_1_branch2a_w"]
    file.write_bytes(pickle.dumps(blobs))
    assert "lacks res3_1_branch2a_w" in maskrcnn.refusal(*words)


def test_frozen_stages_stay_as_they_are(maskrcnn, tmp_path):
    words = ["--seed=1", "model.backbone.norm=frozen", "model.backbone.frozen_stages=2"]
    before = exported(maskrcnn, *words)
    maskrcnn("--out=trained", "--max_steps=5", *words)
    maskrcnn("export", "--weights=trained", "--out=trained.safetensors")
    for name, tensor in load_file(tmp_path / "trained.safetensors").items():
        frozen = re.search(r"body\.(conv1|layer1)|bn\d|downsample\.1", name) is not None
        assert tensor.equal(before[name]) == frozen, name


@pytest.mark.parametrize("part", ["backbone.", "rpn.", "roi_heads.box_", "roi_heads.mask_"])
def test_an_overflow_does_not_pass_for_an_empty_picture(maskrcnn, tmp_path, part):
    maskrcnn("--out=run", "--max_steps=1", "--seed=1")
    maskrcnn("export", "--weights=run")
    tensors = load_file(tmp_path / "model.safetensors")
    for name, tensor in tensors.items():
        if name.startswith(part) and tensor.dim() > 1:
            tensor *= 1e25
    save_file(tensors, tmp_path / "vast.safetensors")
    Image.effect_noise((80, 64), 50).save(tmp_path / "a.png")
    said = maskrcnn("predict", "--weights=vast.safetensors", "--data=a.png", code=1).stderr
    assert "a.png: the model's output is not finite" in said
    words = ["eval", "--weights=vast.safetensors", "allow.unfit_weights=true"]
    assert "the model's output is not finite" in maskrcnn(*words, code=1).stderr
