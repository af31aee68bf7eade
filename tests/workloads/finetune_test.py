"""Weights in the forms that people have them, and fine-tuning from them."""

import json

import pytest
import torch
import torchvision
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file
from scenes import write_split
from torchvision.models.detection import MaskRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone

STILL = ["--max_steps=1", "schedule.peak_learning_rate=0", "--seed=1"]
SMALL = [
    "input.min_size=64",
    "input.max_size=64",
    "model.rpn.test_proposals=8",
    "model.box_head.samples=8",
]


def exported(program, run):
    program("export", f"--weights={run}", f"--out={run}.safetensors")
    return load_file(program.folder / f"{run}.safetensors")


def narrow_resnet(**options):
    torch.manual_seed(0)
    config = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[32, 64], depths=[2, 1], num_labels=5, **options
    )
    return transformers.ResNetForImageClassification(config).eval()


@pytest.fixture
def coco(tmp_path):
    for seed, split in enumerate(["train", "val"]):
        write_split(tmp_path / "coco", split, 4, seed)


def test_every_form_of_the_weights_gives_the_same_model(resnet, photos, tmp_path):
    resnet("--out=run", "--max_steps=2", "--seed=1")
    weights = exported(resnet, "run")
    names = list(weights)
    for folder in ["folder", "sharded", "older"]:
        (tmp_path / folder).mkdir()
    save_file(weights, tmp_path / "folder/model.safetensors")
    torch.save(weights, tmp_path / "older/pytorch_model.bin")
    shards = {name: f"model-{i % 2}.safetensors" for i, name in enumerate(names)}
    for shard in set(shards.values()):
        save_file(
            {name: weights[name] for name in names if shards[name] == shard},
            tmp_path / "sharded" / shard,
        )
    index = tmp_path / "sharded/model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": shards}))
    below = {f"my.net.{name}": value for name, value in weights.items()}
    torch.save({"state_dict": below | {"loss.weight": torch.ones(3)}}, tmp_path / "lightning.ckpt")

    def predict(path):
        return resnet(
            "predict", "--preset=tiny", f"--weights={path}", f"--data={photos}/val"
        ).stdout

    expected = predict("run")
    for path in ["folder", "older", "sharded", index, "lightning.ckpt"]:
        assert predict(path) == expected
    torch.save(
        below | {f"ema.{name}": value for name, value in weights.items()}, tmp_path / "two.pth"
    )
    words = ["eval", "--preset=tiny", f"--data={photos}"]
    assert "'ema.' and one below 'my.net.'" in resnet.refusal(*words, "--weights=two.pth")
    (tmp_path / "sharded/model-1.safetensors").unlink()
    assert "model-1.safetensors" in resnet.refusal(*words, "--weights=sharded")


@pytest.mark.parametrize("early_stride", [False, True])
def test_a_transformers_folder_gives_transformers_probabilities(resnet, tmp_path, early_stride):
    model = narrow_resnet(downsample_in_bottleneck=early_stride)
    model.save_pretrained(tmp_path / "model", max_shard_size="10KB")
    settings = {"image_mean": [0.5, 0.4, 0.3], "image_std": [0.5, 0.5, 0.25]}
    (tmp_path / "model/preprocessor_config.json").write_text(json.dumps(settings))
    pixels = torch.randint(256, (3, 32, 32), dtype=torch.uint8)
    torchvision.io.write_png(pixels, str(tmp_path / "one.png"))
    words = ["--preset=finetune", "input.size=32", "input.centre_fraction=1", "precision=fp32"]
    record = json.loads(resnet("predict", "--weights=model", "--data=one.png", *words).stdout)
    normalised = torchvision.transforms.functional.normalize(pixels / 255, *settings.values())
    chance, best = model(normalised[None]).logits.softmax(1).detach()[0].max(0)
    assert (record["class"], record["label"]) == (best, model.config.id2label[int(best)])
    assert record["probability"] == pytest.approx(float(chance), rel=1e-4)


def test_finetune_takes_the_architecture_from_the_weights_and_the_classes_from_the_data(
    resnet, photos, tmp_path
):
    given = torchvision.models.resnet34(num_classes=3).state_dict()
    torch.save(given, tmp_path / "resnet34.pth")
    words = ["--preset=finetune", f"--data={photos}", "input.size=32", *STILL]
    assert "needs --weights" in resnet.refusal(*words)
    assert "head starts anew" in resnet("--out=run", "--weights=resnet34.pth", *words).stdout
    ours = exported(resnet, "run")
    assert ours.keys() == given.keys() and ours["fc.weight"].shape == (3, 512)
    assert all(torch.equal(ours[name], given[name]) for name in given if "conv" in name)
    assert not torch.equal(ours["fc.weight"], given["fc.weight"])


def test_only_thumbnails_get_a_smaller_input(resnet, photos, tmp_path):
    narrow_resnet().save_pretrained(tmp_path / "model")

    def config(out):
        resnet(f"--out={out}", "--preset=finetune", "--weights=model", f"--data={photos}", *STILL)
        return (tmp_path / out / "config.textproto").read_text()

    assert " size: 128" in config("small")
    for file in photos.glob("*/*/*"):
        Image.open(file).resize((120, 90)).save(file)
    assert " size: 224" in config("large")


def test_a_variant_with_a_resnets_tensors_is_refused(resnet, photos, tmp_path):
    (tmp_path / "model").mkdir()
    save_file(torchvision.models.resnet18().state_dict(), tmp_path / "model/model.safetensors")
    (tmp_path / "model/config.json").write_text('{"architecture": "resnetblur18"}')
    words = ["--preset=finetune", "--weights=model", f"--data={photos}"]
    assert "not a plain ResNet" in resnet.refusal(*words)


def test_of_equally_good_weights_a_run_ends_with_the_latest(resnet, photos):
    words = ["checkpoint.end_with_best=true", "target.enabled=false", "target.metric=top5"]
    summary = resnet.summary(
        "run",
        f"--data={photos}",
        "model.classes=3",
        "global_batch_size=8",
        "schedule.epochs=3",
        *words,
    )
    assert summary["best_score"] == 1 and summary["best_step"] == summary["steps"]


def test_another_number_of_classes_starts_a_new_head_only_in_training(resnet, maskrcnn):
    for program, name, body in [
        (resnet, "classifier", "conv1.weight"),
        (maskrcnn, "detector", "rpn.head.cls_logits.weight"),
    ]:
        program(f"--out={name}", "--max_steps=1", "--seed=2")
        words = [f"--weights={name}", "--preset=tiny", "model.classes=12"]
        assert "head starts anew" in program(f"--out={name}2", *words, *STILL).stdout
        assert torch.equal(exported(program, name)[body], exported(program, f"{name}2")[body])
        assert "mis-shaped" in program.refusal("eval", *words)


def test_a_run_ends_with_its_best_weights(resnet, tmp_path):
    # The rate rises throughout, until it ruins the model.
    words = [
        "--seed=1",
        "input.size=16",
        "target.enabled=false",
        "checkpoint.end_with_best=true",
        "--nproc=2",
    ]
    words += [
        "generated.training_samples=480",
        "schedule.warmup_epochs=8",
        "schedule.peak_learning_rate=6",
        "precision=fp32",
    ]
    summary = resnet.summary("run", *words)
    assert summary["finished"] and summary["eval_step"] == summary["best_step"] < summary["steps"]
    assert summary["metrics"]["top1"] == summary["best_score"]
    for name, weights in {"final": "run", "best": "run/checkpoints/best"}.items():
        again = resnet.summary(name, "eval", f"--weights={weights}")
        assert (again["weights_sha256"], again["metrics"]) == (
            summary["weights_sha256"],
            summary["metrics"],
        )
    resnet("--out=stopped", *words, "--max_steps=75")
    for _ in ["to finish", "when it has finished"]:
        resumed = resnet.summary("stopped", "--resume", "--nproc=2")
        assert (resumed["weights_sha256"], resumed["metrics"]) == (
            summary["weights_sha256"],
            summary["metrics"],
        )


def test_maskrcnn_starts_from_a_backbone_and_then_from_that_whole_model(maskrcnn, coco, tmp_path):
    model = narrow_resnet(downsample_in_bottleneck=True)
    model.save_pretrained(tmp_path / "backbone")
    words = ["--preset=finetune", "--data=coco", *SMALL, *STILL]
    assert "model.backbone_weights" in maskrcnn.refusal(*words)
    assert "give it as model.backbone_weights" in maskrcnn.refusal(*words, "--weights=backbone")
    maskrcnn("--out=first", *words, "model.backbone_weights=backbone", "model.channels=16")
    first = exported(maskrcnn, "first")
    assert torch.equal(
        first["backbone.body.conv1.weight"], model.resnet.embedder.embedder.convolution.weight
    )
    assert first["roi_heads.box_predictor.cls_score.bias"].shape == (3,)
    maskrcnn("--out=second", *words[:-1], "--seed=2", "--weights=first")
    second = exported(maskrcnn, "second")
    changed = {
        name.rsplit(".", 2)[1] for name in first if not torch.equal(first[name], second[name])
    }
    assert changed == {"cls_score", "bbox_pred", "mask_fcn_logits"}
    assert "stride: on_1x1" in (tmp_path / "second/config.textproto").read_text()


def test_maskrcnn_starts_from_torchvisions_whole_model(maskrcnn, coco, tmp_path):
    given = MaskRCNN(resnet_fpn_backbone(backbone_name="resnet18", weights=None), 91).state_dict()
    torch.save({"model": given}, tmp_path / "model.pth")
    maskrcnn("--out=run", "--preset=finetune", "--data=coco", "--weights=model.pth", *SMALL, *STILL)
    ours = exported(maskrcnn, "run")
    assert torch.equal(
        ours["roi_heads.box_head.fc6.weight"], given["roi_heads.box_head.fc6.weight"]
    )
    assert ours["roi_heads.box_predictor.cls_score.bias"].shape == (3,)
