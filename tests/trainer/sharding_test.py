"""However the ranks divide a model's state, they train, save and resume the same model."""

import json
import os
import random
import re
import signal
import time

import numpy as np
import pytest
from processes import ENDLESS, is_running, ranks_in_training, saved_steps, summary_of, wait_until
from safetensors.numpy import load_file

KILLS = int(os.environ.get("KILLS", "2"))
# Clipping acts in these steps. Evaluation leaves the last ranks with an empty batch.
LLAMA = ["--seed=1", "precision=fp32", "target.enabled=false", "max_gradient_norm=0.2"]
LLAMA += [
    "model.depth=3",
    "model.vocabulary=70",
    "optimizer.epsilon=1e-5",
    "schedule.warmup_steps=0",
]
LLAMA += ["generated.validation_sequences=9", "evaluation.samples_per_rank=4"]
VIDEO = ["--seed=1", "precision=fp32", "target.enabled=false", "max_gradient_norm=0.05"]
VIDEO += ["model.depth=3", "global_batch_size=12", "optimizer.epsilon=1e-5"]
VIDEO += ["generated.training_clips=20", "generated.validation_clips=1", "schedule.warmup_steps=0"]


def sharded(ranks, mode, *more):
    return [f"--nproc={ranks}", f"distributed.sharding={mode}", *more]


def weights_of(program, run):
    program("export", f"--weights={run}", f"--out={run}.safetensors")
    tensors = load_file(program.folder / f"{run}.safetensors")
    return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])


def expect_the_same_training(program, words, variants, tolerance=1e-4):
    program("--out=start", *words, "schedule.peak_learning_rate=0", "--max_steps=1")
    alone = program.summary("alone", *words, "--max_steps=6")
    expected = weights_of(program, "alone")
    update = np.linalg.norm(expected - weights_of(program, "start"))
    for number, attempts in enumerate(variants):
        for done, attempt in enumerate(attempts, start=1):
            steps = f"--max_steps={6 * done // len(attempts)}"
            summary = program.summary(f"run-{number}", "--resume", *words, *attempt, steps)
        assert (
            np.linalg.norm(weights_of(program, f"run-{number}") - expected) < tolerance * update
        ), attempts
        assert summary["metrics"]["val_loss"] == pytest.approx(
            alone["metrics"]["val_loss"], tolerance
        )


@pytest.mark.parametrize("mode", ["none", "optimizer", "full"])
def test_any_number_of_ranks_gives_the_weights_of_one(llama, mode):
    variants = [
        [sharded(2, mode, "accumulation_steps=3")],
        [sharded(3, mode, "model.recompute=true")],
        [sharded(4, mode)],
    ]
    if mode != "none":
        variants.append([sharded(4, mode, "distributed.sharding_group=2", "accumulation_steps=2")])
    expect_the_same_training(llama, LLAMA, variants)


def test_a_checkpoint_moves_between_modes_and_numbers_of_ranks(llama):
    attempts = [sharded(3, "full"), sharded(1, "none"), sharded(2, "optimizer"), sharded(2, "none")]
    attempts += [sharded(4, "full", "distributed.sharding_group=2")]
    attempts += [sharded(4, "optimizer", "distributed.sharding_group=4")]
    expect_the_same_training(llama, [*LLAMA, "model.tied_head=true"], [attempts])
    # The digest does not depend on the sharding either, and an evaluation does not inherit that.
    trained = summary_of(llama.folder / "run-0")
    for name, words in {"one": [], "groups": attempts[-2]}.items():
        evaluated = llama.summary(name, "eval", "--weights=run-0", *words)
        assert evaluated["weights_sha256"] == trained["weights_sha256"]
        assert evaluated["memory"]["sharding"] == ("full" if words else "none")


def test_16_bit_weights_are_gathered(llama):
    variants = [[sharded(3, "full")], [sharded(2, "optimizer", "fast_paths.emulate_gpu=true")]]
    expect_the_same_training(llama, [*LLAMA, "precision=bf16"], variants, tolerance=0.05)


def test_video_shards_its_blocks_and_their_moving_average(video):
    variants = [
        [sharded(3, "full", "model.recompute=true"), sharded(2, "optimizer")],
        [sharded(1, "none"), sharded(4, "full", "distributed.sharding_group=2")],
    ]
    expect_the_same_training(video, VIDEO, variants, tolerance=1e-3)


def test_a_frozen_matrix_stays_as_it_is(llama, tmp_path):
    group = '\noptimizer { groups { names: "model.embed*" frozen: true }'
    (tmp_path / "frozen.textproto").write_text(
        llama("config").stdout.replace("\noptimizer {", group)
    )
    expect_the_same_training(llama, [*LLAMA, "--preset=frozen.textproto"], [[sharded(2, "full")]])


@pytest.mark.parametrize(
    "ranks", [sharded(3, "optimizer"), sharded(4, "full", "distributed.sharding_group=2")]
)
def test_a_killed_run_resumes_bit_for_bit(llama, tmp_path, ranks):
    run = tmp_path / "run"
    words = [*LLAMA, *ranks, "accumulation_steps=2", f"schedule.steps={8 * KILLS + 8}"]
    straight = llama.summary("straight", *words)
    draw = random.Random(0)
    for _ in range(KILLS):
        goal = max(saved_steps(run), default=0) + draw.randint(1, 5)
        process = llama.start("--out=run", "--resume", *words, "checkpoint.every_steps=1")
        wait_until(lambda: max(saved_steps(run), default=0) >= goal)  # noqa: B023
        children = ranks_in_training(run, process)
        time.sleep(draw.uniform(0, 0.03))
        os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() == -signal.SIGKILL
        wait_until(lambda: not any(map(is_running, children)))  # noqa: B023
    resumed = llama.summary("run", "--resume", *words)
    assert resumed["resumed_from_step"] > 0
    assert resumed["weights_sha256"] == straight["weights_sha256"]


def test_the_watchdog_names_a_rank_that_is_stuck_in_another_group(llama, tmp_path):
    words = sharded(4, "full", "distributed.sharding_group=2", "distributed.timeout_seconds=3")
    process = llama.start(*ENDLESS, *words)
    ranks = ranks_in_training(tmp_path / "run", process)
    os.kill(ranks[3], signal.SIGSTOP)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == 1 and errors.startswith("error: no answer from rank 3 on "), errors


def test_the_default_is_the_least_sharding_that_fits(llama):
    words = ["--nproc=2", "model.depth=8", "global_batch_size=2", "evaluation.samples_per_rank=1"]
    words += ["bench.warmup_steps=0", "bench.peak_tflops=1", "--max_steps=1"]
    gigabytes = 1
    for mode in ["none", "optimizer", "full"]:
        size = f"distributed.device_gigabytes={gigabytes}"
        memory = llama.summary(mode, "bench", *words, size)["memory"]
        assert memory["sharding"] == mode
        gigabytes *= 0.99 * memory["bytes"]["total"] / memory["bytes"]["usable"]
    size = f"distributed.device_gigabytes={gigabytes}"
    assert "would fit with model.recompute=true\n" in llama.refusal("bench", *words, size)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["--nproc=8", "distributed.sharding=none"], "with distributed.sharding=optimizer"),
        (["--nproc=8", "accumulation_steps=1"], "with accumulation_steps=4"),
        (["--nproc=8", "distributed.sharding_group=2"], "with distributed.sharding_group=8"),
        (["--nproc=1"], "on 4 such devices with accumulation_steps=8"),
    ],
)
def test_the_suggested_settings_do_fit(llama, words, remedy):
    plan = ["plan", "--preset=llama31_8b", "distributed.device_gigabytes=80", *words]
    first = llama(*plan)
    assert (
        f"it would fit {remedy}\n" in first.stderr
        and not json.loads(first.stdout)["memory"]["fits"]
    )
    changes = re.findall(r"\S+=\S+", remedy) + [
        f"--nproc={n}" for n in re.findall(r"on (\d+)", remedy)
    ]
    assert json.loads(llama(*plan, *changes).stdout)["memory"]["fits"]


def test_what_cannot_be_sharded_or_cannot_fit_is_refused(llama, resnet):
    assert "does not fit in memory" in llama.refusal("--preset=llama31_8b", "model.depth=1000")
    assert "does not divide the 4 ranks" in llama.refusal(
        "--nproc=4", "distributed.sharding_group=3"
    )
    assert "resnet has no blocks" in resnet.refusal("distributed.sharding=full")
    assert not (llama.folder / "runs").exists()
