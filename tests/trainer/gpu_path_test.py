"""The GPU's paths through the real program, on a CPU that emulates them."""

import json

import pytest

EMULATED = ["--device=cpu", "fast_paths.emulate_gpu=true", "kernels=all"]


def test_a_graph_takes_every_step_on_photos_and_resumes_exactly(resnet, photos):
    words = [*EMULATED, f"--data={photos}", "--seed=1", "input.augmentation=random_crop"]
    words += ["global_batch_size=12", "schedule.epochs=2", "target.enabled=false", "--nproc=2"]
    eager = resnet.summary("eager", *words, "fast_paths.off=graph,prefetch")
    first = resnet.summary("graph", *words, "--max_steps=3")
    second = resnet.summary(
        "graph", "--resume", "--device=cpu", "--nproc=2", "fast_paths.off=prefetch"
    )
    assert [run["graph_replays"] for run in [eager, first, second]] == [0, 3, 5]
    assert second["weights_sha256"] == eager["weights_sha256"]
    assert "nvjpeg" in second["fast_paths"]


def test_the_warm_up_leaves_weights_sha256_unchanged(resnet, brief):
    # Only the emulated run warms up its evaluation and captures its step.
    words = [*brief, "--device=cpu", "kernels=reference", "precision=fp32", "--max_steps=2"]
    plain = resnet.summary("plain", *words)
    warm = resnet.summary("warm", *words, "fast_paths.emulate_gpu=true", "fast_paths.on=graph")
    assert warm["graph_replays"] == 2
    assert warm["weights_sha256"] == plain["weights_sha256"]


def ranges(resnet, file):
    events = json.loads((resnet.folder / file).read_text())["traceEvents"]
    return [event["name"] for event in events if event.get("cat") == "user_annotation"]


@pytest.mark.parametrize(("limit", "traced"), [(20, 3), (2, 2)])
def test_each_rank_writes_a_trace_that_changes_no_result(resnet, brief, limit, traced):
    words = [*brief, "--device=cpu", "--nproc=2", f"--max_steps={limit}", "profile.steps=3"]
    words += ["profile.skip_steps=6"]
    summary = resnet.summary("run", *words, "--profile")
    for rank in [0, 1]:
        names = ranges(resnet, f"run/profile/rank-{rank}.json")
        phases = ["wait for input", "step", "forward", "backward", "update"]
        assert [names.count(name) for name in phases] == [traced] * 5
    assert "--profile slowed it" in summary["unscored_because"]
    assert summary["weights_sha256"] == resnet.summary("plain", *words)["weights_sha256"]


def test_the_trace_starts_where_it_is_told_to(resnet, brief):
    resnet("--out=run", *brief, "--profile", "profile.skip_steps=8", "profile.steps=4")
    names = [n for n in ranges(resnet, "run/profile/rank-0.json") if n in ["step", "evaluate"]]
    assert names == ["step", "step", "evaluate", "step", "step"]
    assert "no trace" in resnet("--seed=1", "--profile", "profile.skip_steps=390").stdout


def test_bench_times_each_step_and_traces_others(resnet):
    summary = resnet.summary("run", "bench", "--max_steps=3", "--profile", "profile.steps=2")
    laps = summary["step_seconds"]
    assert 0 < laps["least"] <= laps["median"] <= laps["most"]
    assert sum(laps.values()) <= summary["seconds"]
    assert ranges(resnet, "run/profile/rank-0.json").count("step") == 2


def test_what_cannot_work_is_named(resnet):
    asked = resnet("--device=cpu", "--max_steps=1", "fast_paths.on=graph")
    assert "warning: the fast path graph" in asked.stdout
    assert "needs a GPU" in resnet.refusal("--device=cpu", "distributed.backend=nccl")
    assert "did you mean 'graph'" in resnet.refusal("fast_paths.on=graphs")
    assert "does not take --profile" in resnet.refusal("eval", "--profile")
