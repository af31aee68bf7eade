"""--weights reads what torch.save writes, and runs none of it."""

import argparse
import os
import pickle
import zipfile
from collections import OrderedDict

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

# These files do not say that they were trained on generated data.
EVAL = ["eval", "allow.unfit_weights=true"]


@pytest.fixture
def weights(resnet, tmp_path):
    resnet("--out=run", "--max_steps=2")
    resnet("export", "--weights=run", "--out=ours.safetensors")
    return OrderedDict(load_file(tmp_path / "ours.safetensors"))


def prefixed(prefix, weights):
    return {prefix + name: tensor for name, tensor in weights.items()}


def as_views(weights):
    """The floats as views of one storage, and the convolutions channels-last."""
    floats = {name: tensor for name, tensor in weights.items() if tensor.dim() in (1, 2)}
    flat = torch.cat([tensor.flatten() for tensor in floats.values()])
    parts = flat.split([tensor.numel() for tensor in floats.values()])
    views = {name: part.view_as(floats[name]) for name, part in zip(floats, parts, strict=True)}
    last = {n: t.to(memory_format=torch.channels_last) for n, t in weights.items() if t.dim() == 4}
    return weights | views | last


def training_checkpoint(weights):
    parameter = torch.nn.Parameter(torch.ones(3))
    optimizer = torch.optim.Adam([parameter])
    parameter.sum().backward()
    optimizer.step()
    return {
        "args": argparse.Namespace(rate=0.1, tags={"a"}),
        "best": torch.tensor(0.7),
        "phase": torch.tensor(1j),
        "loss": np.float64(0.1),
        "ema": {name: tensor * 0 for name, tensor in weights.items()},
        "optimizer": optimizer.state_dict(),
        "state_dict": prefixed("module.", weights),
    }


FORMS = {
    "plain": lambda weights: weights,
    "compiled and wrapped": lambda weights: prefixed("_orig_mod.module.", weights),
    "wrapped and compiled": lambda weights: prefixed("module._orig_mod.", weights),
    "compiled parts": lambda w: {n.replace("fc.", "fc._orig_mod."): t for n, t in w.items()},
    "views": as_views,
    "parameters": lambda w: {n: torch.nn.Parameter(t, False) for n, t in w.items()},
    "training checkpoint": training_checkpoint,
    "nested under any key": lambda w: {"step": torch.tensor(3), "mine": {"student": w}},
}


@pytest.mark.parametrize(
    "options", [{}, {"_use_new_zipfile_serialization": False}, {"pickle_protocol": 5}]
)
def test_every_form_gives_the_same_weights(resnet, weights, tmp_path, options):
    for name, form in FORMS.items():
        torch.save(form(weights), tmp_path / f"{name}.pth.tar", **options)
        resnet("export", f"--weights={name}.pth.tar", f"--out={name}")
        exported = load_file(tmp_path / name / "model.safetensors")
        torch.testing.assert_close(exported, dict(weights), rtol=0, atol=0, msg=name)


def test_they_load_into_the_model_as_safetensors_do(resnet, weights, tmp_path):
    torch.save({"model": {n: t.double() for n, t in weights.items()}}, tmp_path / "a.pt")
    save_file(prefixed("module.", weights), tmp_path / "b.safetensors")
    digests = {
        resnet.summary(f"eval-{name}", *EVAL, f"--weights={name}")["weights_sha256"]
        for name in ["run", "a.pt", "b.safetensors"]
    }
    assert len(digests) == 1
    assert "entry 'model'" in resnet("--weights=a.pt", "--max_steps=1").stdout


class Command:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def test_nothing_is_run(resnet, weights, tmp_path):
    torch.save({"extra": Command(), "model": weights}, tmp_path / "beside.pth")
    resnet(*EVAL, "--weights=beside.pth")
    torch.save(Command(), tmp_path / "alone.pth")
    assert "posix.mkdir" in resnet.refusal(*EVAL, "--weights=alone.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_what_cannot_be_used_is_named(resnet, weights, tmp_path):
    def refusal(value, save=torch.save):
        save(value, tmp_path / "file.pth")
        message = resnet.refusal(*EVAL, "--weights=file.pth")
        assert "file.pth" in message
        return message

    layer = torch.nn.Linear(2, 2)
    assert "save model.state_dict()" in refusal(layer)
    assert "TorchScript" in refusal(torch.jit.trace(layer, torch.ones(2)), torch.jit.save)
    assert "not one that torch.save" in refusal(
        {"weights": [1, 2]}, lambda value, path: path.write_bytes(pickle.dumps(value))
    )
    assert "either 'a' or 'b'" in refusal({"a": weights, "b": dict(weights)})
    assert "tensor fc.bias" in refusal(weights | {"fc.bias": torch.ones(10).to_sparse()})
    changed = weights | {"fc.bias": torch.ones(3), "more": torch.ones(1)}
    del changed["fc.weight"]
    message = refusal(changed)
    assert all(part in message for part in ["missing: fc.weight", "extra: more", "[3] for [10]"])


def test_damage_is_bad_input(resnet, weights, tmp_path):
    for zipped in [False, True]:
        torch.save(weights, tmp_path / "whole.pth", _use_new_zipfile_serialization=zipped)
        whole = (tmp_path / "whole.pth").read_bytes()
        for size in [0, 20, 2000, len(whole) - 30]:
            (tmp_path / "cut.pth").write_bytes(whole[:size])
            assert "cut.pth" in resnet.refusal(*EVAL, "--weights=cut.pth")

    # A tensor that reaches beyond its storage.
    with zipfile.ZipFile(tmp_path / "whole.pth") as old:
        with zipfile.ZipFile(tmp_path / "short.pth", "w") as new:
            for name in old.namelist():
                new.writestr(name, old.read(name)[: 8 if "/data/" in name else None])
        assert "damaged" in resnet.refusal(*EVAL, "--weights=short.pth")
