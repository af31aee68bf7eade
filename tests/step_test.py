"""Ranks, accumulation, precision and clipping change a step only as they should."""

import numpy as np
import pytest
from safetensors.numpy import load_file

# With batch norm frozen, a sample's gradient does not depend on the others in its batch.
FROZEN = ["model.backbone.norm=frozen", "precision=fp32", "schedule.peak_learning_rate=0.02"]


def weights_after(resnet, out, *words):
    resnet(f"--out={out}", *words)
    resnet("export", f"--weights={out}", f"--out={out}")
    tensors = load_file(resnet.folder / out / "model.safetensors")
    return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])


def update_of(resnet, out, *words):
    start = weights_after(resnet, f"{out}-start", *words, "schedule.peak_learning_rate=0")
    return weights_after(resnet, out, *words) - start


def relative_error(actual, expected):
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("optimizer", ["sgd", "lars"])
@pytest.mark.parametrize(
    "split", [["--nproc=2"], ["accumulation_steps=4"], ["--nproc=3", "accumulation_steps=2"]]
)
def test_dividing_the_batch_does_not_change_the_updates(resnet, brief, optimizer, split):
    words = [*brief, *FROZEN, f"optimizer.kind={optimizer}", "--max_steps=7"]
    whole = update_of(resnet, "whole", *words)
    assert relative_error(update_of(resnet, "split", *words, *split), whole) < 1e-3


def test_ranks_augment_photos_as_one_rank_would(resnet, photos):
    words = [f"--data={photos}", "--seed=1", "input.augmentation=random_crop", *FROZEN]
    words += ["global_batch_size=12", "--max_steps=6", "target.enabled=false"]
    two = update_of(resnet, "two", *words, "--nproc=2", "loader.threads=3")
    assert relative_error(two, update_of(resnet, "one", *words)) < 1e-3


@pytest.mark.parametrize("precision", ["tf32", "bf16", "fp16"])
def test_reduced_precision_gives_nearly_the_same_update(resnet, brief, precision):
    words = [*brief, *FROZEN, "--max_steps=2", "global_batch_size=8", "--device=cpu"]
    # Faint input, so that fp16 does not overflow at its first loss scale.
    words.append("input.deviation=512,512,512")
    error = relative_error(
        update_of(resnet, "reduced", *words, f"precision={precision}"),
        update_of(resnet, "full", *words),
    )
    # A CPU has no tf32.
    assert error == 0 if precision == "tf32" else 0 < error < 0.05


def test_an_overflow_in_fp16_skips_the_update_and_halves_the_scale(resnet, brief):
    words = [*brief, *FROZEN, "precision=fp16", "input.deviation=0.5,0.5,0.5", "--max_steps=2"]
    assert not update_of(resnet, "run", *words, "global_batch_size=8").any()
    state = load_file(resnet.folder / "run/checkpoints/step-00000002/shard-00000.safetensors")
    assert state["loss_scaler/scale"] == 2**14


def test_clipping_sets_the_length_of_the_gradient(resnet, brief):
    words = [*brief, *FROZEN, "schedule.warmup_epochs=0", "optimizer.weight_decay=0"]
    update = update_of(
        resnet, "run", *words, "max_gradient_norm=0.05", "--max_steps=1", "--nproc=2"
    )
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
