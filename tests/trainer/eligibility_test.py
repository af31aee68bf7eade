"""The rules of MLPerf's closed division that its checkers do not enforce."""

import json

import numpy as np
import pytest
from clicks import Clicks
from mllogs import events
from safetensors.numpy import load_file
from scenes import write_split

CLOSED = ["submission.division=closed", "--max_steps=1"]


def reasons(summary):
    return " | ".join(summary["unscored_because"])


def plan(program, *words):
    return json.loads(program("plan", "generated.training_samples=100", *words).stdout)


def test_the_page_cache_must_be_flushed_and_the_images_left_unread(resnet, photos):
    words = [f"--data={photos}", "global_batch_size=12", *CLOSED]
    first = reasons(resnet.summary("first", *words))
    assert "not flushed" in first and "read before run_start" in first
    second = reasons(resnet.summary("second", *words, "--cache_cleared"))
    assert "not flushed" not in second and "read before run_start" not in second


def test_annotations_and_clicks_are_opened_on_the_clock(maskrcnn, dlrm, tmp_path):
    write_split(tmp_path / "coco", "train", 8)
    write_split(tmp_path / "coco", "val", 2, seed=1)
    Clicks(600).write(tmp_path / "clicks/day_0")
    for program, data in [(maskrcnn, "coco"), (dlrm, "clicks")]:
        summary = program.summary(f"{data}-run", f"--data={data}", *CLOSED, "--cache_cleared")
        assert "run_start" not in reasons(summary)
        log = events(tmp_path / f"{data}-run/mllog.txt")
        times = [event["time_ms"] for event in log]
        [start] = [event["time_ms"] for event in log if event["key"] == "run_start"]
        # What was made from the data is younger than the clock, to a file system's precision.
        made = [path.stat().st_mtime for path in (tmp_path / "cache").rglob("*") if path.is_file()]
        assert times == sorted(times) and start / 1000 <= min(made) + 0.02
        (tmp_path / "cache").rename(tmp_path / f"{data}-cache")


@pytest.mark.parametrize(
    ("word", "fault"),
    [
        ("evaluation.first_epoch=4", None),
        ("evaluation.first_epoch=35", "first_epoch=35"),
        ("evaluation.first_epoch=2.5", "first_epoch=2.5"),
        ("optimizer.momentum=0.94", "momentum is 0.94, and must be 0.9"),
    ],
)
def test_resnets_cadence_and_momentum(resnet, word, fault):
    faults = plan(resnet, "--preset=imagenet", word)["unscored_because"][2:]
    assert [fault in one for one in faults] == ([True] if fault else [])


def test_lars_may_have_another_momentum_at_a_large_batch(resnet):
    words = ["--preset=imagenet", "optimizer.momentum=0.94", "global_batch_size=32768"]
    assert "momentum" not in reasons(plan(resnet, *words))


def test_coco_scales_its_schedule_with_the_batch(maskrcnn):
    small = plan(maskrcnn, "--preset=coco", "global_batch_size=8")
    assert small["hyperparameters"]["opt_learning_rate_decay_steps"] == [144_000, 192_000]
    assert small["hyperparameters"]["opt_base_learning_rate"] == 0.01
    assert small["steps"] == 480_000 and "schedule" not in reasons(small)

    given = ["schedule.peak_learning_rate=0.02", "schedule.drop_steps=12000,17000"]
    chosen = plan(maskrcnn, "--preset=coco", "global_batch_size=8", *given)
    assert chosen["hyperparameters"]["opt_base_learning_rate"] == 0.02
    assert "must be a whole multiple of" in reasons(chosen)
    assert "first_epoch" in reasons(plan(maskrcnn, "--preset=coco", "evaluation.first_epoch=12"))


def test_cocos_biases_warm_up_from_the_peak_rate(maskrcnn, tmp_path):
    """The schedule's first rate is 0, so a first step moves the biases alone."""
    optimizer = maskrcnn("config", "--preset=coco").stdout.partition("\noptimizer {")[2]
    groups = optimizer[optimizer.index("  groups {") : optimizer.index("\n}")]
    tiny = maskrcnn("config").stdout
    (tmp_path / "mine").write_text(tiny.replace("\noptimizer {", "\noptimizer {\n" + groups))
    words = ["--seed=1", "--max_steps=1", "schedule.warmup_steps=10", "schedule.warmup_factor=0"]
    maskrcnn("--preset=mine", "--out=run", *words, "schedule.peak_learning_rate=0.12")
    state = load_file(tmp_path / "run/checkpoints/step-00000001/shard-00000.safetensors")
    # The bias starts at 0, and the first velocity is the gradient.
    name = "roi_heads.box_predictor.cls_score.bias"
    velocity = state[f"optimizer/0/{name}/velocity"]
    assert velocity.any()
    np.testing.assert_allclose(state[f"model/{name}"], -0.12 * velocity, rtol=1e-5)


def test_dcnv2_counts_epochs_from_0_and_rounds_its_interval_down(dlrm, tmp_path):
    assert "round_down: true" in dlrm("config", "--preset=dcnv2").stdout
    words = ["generated.training_samples=599", "global_batch_size=10", "target.enabled=false"]
    dlrm(
        "--out=run",
        *words,
        "evaluation.every_epochs=0.05",
        "evaluation.round_down=true",
        "--max_steps=6",
    )
    log = events(tmp_path / "run/mllog.txt")

    def epochs(key):
        return [event["metadata"]["epoch_num"] for event in log if event["key"] == key]

    assert epochs("epoch_start") == epochs("epoch_stop") == [0]
    assert epochs("eval_accuracy") == pytest.approx([2 / 60, 4 / 60, 6 / 60])
