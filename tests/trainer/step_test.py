"""Ranks, accumulation, precision and clipping change a step only as they should."""

import numpy as np
import pytest
from safetensors.numpy import load_file

# With batch norm frozen, a sample's gradient does not depend on the others in its batch.
FROZEN = ["model.backbone.norm=frozen", "precision=fp32", "schedule.peak_learning_rate=0.02"]


def weights_after(resnet, out, *words):
    steps = resnet.summary(out, *words)["steps"]
    state = load_file(resnet.folder / out / f"checkpoints/step-{steps:08}/shard-00000.safetensors")
    names = sorted(name for name in state if name.startswith("model/"))
    return np.concatenate([state[name].ravel() for name in names])


def updates_of(resnet, words, *variants):
    """How far the weights move, with each variant's words after the common ones."""
    start = weights_after(resnet, "start", *words, "schedule.peak_learning_rate=0", "--max_steps=1")
    return [
        weights_after(resnet, f"run-{number}", *words, *variant) - start
        for number, variant in enumerate(variants)
    ]


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("optimizer", ["sgd", "lars"])
def test_dividing_the_batch_does_not_change_the_updates(resnet, brief, optimizer):
    words = [*brief, *FROZEN, f"optimizer.kind={optimizer}", "--max_steps=7"]
    splits = [["--nproc=2"], ["accumulation_steps=4"], ["--nproc=3", "accumulation_steps=2"]]
    whole, *divided = updates_of(resnet, words, [], *splits)
    for split, update in zip(splits, divided, strict=True):
        assert relative_error(update, whole) < 1e-3, split


def test_ranks_augment_photos_as_one_rank_would(resnet, photos):
    words = [f"--data={photos}", "--seed=1", "input.augmentation=random_crop", *FROZEN]
    words += ["global_batch_size=12", "--max_steps=6", "target.enabled=false"]
    one, two = updates_of(resnet, words, [], ["--nproc=2", "loader.threads=3"])
    assert relative_error(two, one) < 1e-3


def test_reduced_precision_gives_nearly_the_same_update(resnet, brief):
    words = [*brief, *FROZEN, "--max_steps=2", "global_batch_size=8", "--device=cpu"]
    # Faint input, so that fp16 does not overflow at its first loss scale.
    words.append("input.deviation=512,512,512")
    precisions = [[f"precision={name}"] for name in ["fp32", "tf32", "bf16", "fp16"]]
    full, tf32, bf16, fp16 = updates_of(resnet, words, *precisions)
    # A CPU has no tf32.
    assert relative_error(tf32, full) == 0
    assert 0 < relative_error(bf16, full) < 0.05 and 0 < relative_error(fp16, full) < 0.05


def test_an_overflow_in_fp16_skips_the_update_and_halves_the_scale(resnet, brief):
    words = [*brief, *FROZEN, "precision=fp16", "input.deviation=0.5,0.5,0.5", "--max_steps=2"]
    [update] = updates_of(resnet, words, ["global_batch_size=8"])
    assert not update.any()
    state = load_file(resnet.folder / "run-0/checkpoints/step-00000002/shard-00000.safetensors")
    assert state["loss_scaler/scale"] == 2**14


def test_clipping_sets_the_length_of_the_gradient(resnet, brief):
    words = [*brief, *FROZEN, "schedule.warmup_epochs=0", "optimizer.weight_decay=0"]
    [update] = updates_of(resnet, words, ["max_gradient_norm=0.05", "--max_steps=1", "--nproc=2"])
    assert np.linalg.norm(update) == pytest.approx(0.02 * 0.05, rel=1e-3)


def test_the_warm_up_leaves_no_trace(resnet, brief):
    resnet("--out=run", *brief, "--max_steps=3", "accumulation_steps=2")
    state = load_file(resnet.folder / "run/checkpoints/step-00000003/shard-00000.safetensors")
    assert state["model/bn1.num_batches_tracked"] == 6


@pytest.mark.parametrize("samples", [2, 101])
def test_every_sample_is_scored_once_by_any_number_of_ranks(resnet, brief, samples):
    resnet("--out=run", *brief, "precision=fp32")
    words = ["eval", "--weights=run", f"generated.validation_samples={samples}"]
    words += ["evaluation.samples_per_rank=7"]
    summaries = [resnet.summary(f"eval{n}", *words, f"--nproc={n}") for n in [1, 2, 3, 5]]
    assert [summary["eval_samples"] for summary in summaries] == [samples] * 4
    assert all(summary["metrics"] == summaries[0]["metrics"] for summary in summaries)


@pytest.mark.parametrize("split", [[], ["--nproc=3", "accumulation_steps=2"]])
def test_a_counted_loss_is_the_mean_over_all_items_however_the_batch_is_split(toy, tmp_path, split):
    words = ["counted_loss=true", "samples=12", "--max_steps=1", *split]
    summary = toy.summary("run", *words)
    samples = np.arange(12)
    x, items = np.sin(samples), samples**2 % 7
    # The line starts at zero, so each error is -y.
    y, weights = 2 * x + 1, items / items.sum()
    assert summary["losses"]["items"] == pytest.approx(weights @ y**2)
    toy("export", "--weights=run")
    descent = 0.01 * 2 * (weights + 1 / 12) * y
    expected = [descent @ x, descent.sum()]
    np.testing.assert_allclose(load_file(tmp_path / "model.safetensors")["line"], expected, 1e-5)


@pytest.mark.parametrize(("workload", "frozen"), [("resnet", "layer1."), ("video", "blocks.0.")])
def test_a_frozen_group_never_changes(request, tmp_path, workload, frozen):
    program = request.getfixturevalue(workload)
    group = f'optimizer {{ groups {{ names: "{frozen}*" frozen: true }} }}'
    preset = program("config").stdout.replace("\noptimizer {", "\n" + group[:-2], 1)
    (tmp_path / "frozen.textproto").write_text(preset)
    weights = []
    for steps in [4, 8]:
        program("--preset=frozen.textproto", "--out=run", "--resume", f"--max_steps={steps}")
        program("export", "--weights=run", f"--out={steps}.safetensors")
        weights.append(load_file(tmp_path / f"{steps}.safetensors"))
    names = [name for name in weights[0] if name.endswith("weight")]
    changed = {name for name in names if (weights[0][name] != weights[1][name]).any()}
    assert changed and any(name.startswith(frozen) for name in names)
    assert not any(name.startswith(frozen) for name in changed)
