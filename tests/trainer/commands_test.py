"""Each command does what the manual says."""

import hashlib
import json
import shutil

import pytest
from safetensors.numpy import load_file

ON_PHOTOS = ["global_batch_size=12", "schedule.epochs=10", "target.enabled=false"]


def test_the_default_run_reaches_its_target(resnet, tmp_path):
    assert "device cpu" in resnet("--device=cpu").stdout
    [run] = (tmp_path / "runs").iterdir()
    summary = json.loads((run / "summary.json").read_text())
    assert summary["status"] == "success" and summary["target_met"]
    assert 0.85 <= summary["metrics"]["top1"] < summary["metrics"]["top5"] < 1
    assert summary["samples"] == 48 * summary["steps"] and summary["eval_samples"] == 1000
    assert not summary["scored"] and "the data is generated" in summary["unscored_because"]
    assert f"seed: {summary['seed']}\n" in (run / "config.textproto").read_text()
    assert "met the target" in (run / "logs/rank-0.txt").read_text()


def test_a_missed_target_exits_with_3(resnet):
    summary = resnet.summary("run", "schedule.steps=3", "schedule.warmup_steps=0", code=3)
    assert summary["status"] == "target_missed" and summary["steps"] == 3


def test_max_steps_stops_evaluates_and_saves(resnet, tmp_path):
    summary = resnet.summary("run", "--max_steps=3")
    assert summary["steps"] == 3 and summary["eval_samples"] == 1000 and not summary["finished"]
    assert "--max_steps stopped it" in summary["unscored_because"]
    assert (tmp_path / "run/checkpoints/step-00000003").is_dir()


def test_paths_are_relative_to_where_bazel_run_was_typed(resnet, tmp_path):
    (tmp_path / "here").mkdir()
    resnet.environment["BUILD_WORKING_DIRECTORY"] = str(tmp_path / "here")
    resnet("--max_steps=1", "--out=run")
    assert (tmp_path / "here/run/summary.json").exists()


def test_photos_go_from_prepare_to_predict(resnet, photos, tmp_path):
    before = sorted(photos.rglob("*"))
    assert "48 training and 15 validation" in resnet("prepare", f"--data={photos}").stdout
    trained = resnet.summary("run", f"--data={photos}", "--seed=1", *ON_PHOTOS)
    assert trained["metrics"]["top1"] == 1
    assert sorted(photos.rglob("*")) == before

    # The run supplies the configuration, the data and the names of the classes.
    scored = resnet.summary("again", "eval", "--weights=run")
    assert scored["metrics"] == trained["metrics"]
    assert scored["weights_sha256"] == trained["weights_sha256"]
    shutil.copytree(photos / "val/red", tmp_path / "only/val/red")
    assert resnet.summary("red", "eval", "--weights=run", "--data=only")["metrics"]["top1"] == 1

    resnet("export", "--weights=run")
    printed = resnet("predict", "--weights=model.safetensors", f"--data={photos}/val", "--out=p")
    records = [json.loads(line) for line in printed.stdout.splitlines()]
    assert len(records) == 15
    assert all(record["label"] == record["file"].split("/")[-2] for record in records)
    assert (tmp_path / "p/predictions.jsonl").read_text() == printed.stdout


def test_the_digest_can_be_recomputed_from_the_export(resnet, tmp_path):
    summary = resnet.summary("run", "--max_steps=2")
    resnet("export", "--weights=run", "--out=w.safetensors")
    digest = hashlib.sha256()
    for name, array in sorted(load_file(tmp_path / "w.safetensors").items()):
        kind = {"float32": "F32", "int64": "I64"}[array.dtype.name]
        digest.update(f"{name} {kind} {','.join(map(str, array.shape))}\n".encode())
        digest.update(array.tobytes())
    assert digest.hexdigest() == summary["weights_sha256"]
    assert "exists" in resnet.refusal("export", "--weights=run", "--out=w.safetensors")


@pytest.mark.parametrize("mode", ["generated", "data", "input_only"])
def test_bench_reports_what_it_timed(resnet, photos, mode):
    words = [] if mode == "generated" else [f"--data={photos}"]
    words += [f"bench.input_only={mode == 'input_only'}".lower(), "bench.steps=3"]
    summary = resnet.summary("run", "bench", *words)
    assert summary["steps"] == 3 and summary["samples"] == 3 * 48 and not summary["scored"]
    assert summary["samples_per_second"] == pytest.approx(3 * 48 / summary["seconds"])
    assert ("losses" in summary) == (mode != "input_only")


@pytest.mark.parametrize("preset", ["tiny", "cifar10", "imagenet", "torchvision"])
def test_what_config_prints_is_a_preset(resnet, tmp_path, preset):
    printed = resnet("config", f"--preset={preset}", "--seed=1", "optimizer.momentum=0.5").stdout
    assert "# Samples in one update" in printed and "momentum: 0.5" in printed
    (tmp_path / "mine.textproto").write_text(printed)
    again = resnet("config", "--preset=mine.textproto", "--seed=1").stdout
    assert again == printed.replace(f'preset: "{preset}"', 'preset: "mine.textproto"')


def test_a_runs_configuration_repeats_the_run(resnet, photos):
    first = resnet.summary("run", f"--data={photos}", *ON_PHOTOS, "--max_steps=2")
    again = resnet.summary("again", "--preset=run/config.textproto", "--max_steps=2")
    assert again["weights_sha256"] == first["weights_sha256"]
    assert "seed:" not in resnet("config").stdout


def test_a_program_describes_itself(dlrm):
    description = json.loads(dlrm("describe").stdout)
    assert description["name"] == "dlrm" and description["train_flags"]["resume"] == ""
    for benchmark in description["benchmarks"]:
        assert benchmark["preset"] in description["presets"]
        config = dlrm("config", f"--preset={benchmark['preset']}").stdout
        assert f"at_least: {benchmark['target']}\n" in config
    assert [one["runs"] for one in description["benchmarks"]] == [5, 10]
