"""The video workload's commands, as a user runs them."""

import argparse
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import torchvision
from diffusers import AutoencoderKL
from footage import read_video, write_data_set
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

STORED = Path(__file__).parents[1] / "stored"
RULES = Path("workloads/video/mllog_rules.yaml").absolute()


@pytest.fixture
def data(tmp_path):
    return f"--data={write_data_set(tmp_path / 'my trïps')}"


def check(log):
    command = [sys.executable, "-m", "mlperf_logging.compliance_checker", f"--config={RULES}"]
    return subprocess.run(
        [*command, "--ruleset=4.0.0", "--werror", log], cwd=log.parent, capture_output=True
    )


def test_tiny_learns_motion_and_its_log_passes(video, tmp_path):
    summary = video.summary("run", "--seed=1")
    metrics = summary["metrics"]
    assert summary["target_met"] and not summary["scored"]
    assert metrics["psnr"] > metrics["psnr_repeat_last"] + 2
    assert metrics["psnr_shuffled_actions"] < metrics["psnr_repeat_last"]
    assert metrics["psnr_rollout_2s"] > metrics["psnr_repeat_last_2s"]
    assert metrics["windows_16s"] == 0 and "psnr_16s" not in metrics
    assert "16s ahead  no data" in (tmp_path / "run/logs/rank-0.txt").read_text()
    board = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload()
    assert board.Images("eval/samples")[-1].height == 3 * 16
    assert board.Scalars("eval/psnr")[-1].value == pytest.approx(metrics["psnr"])

    log = tmp_path / "run/mllog.txt"
    result = check(log)
    assert result.returncode == 0, result.stderr
    text = log.read_text()
    for old, new in {"success": "aborted", "ema_decay": "other", "eval_start": "other"}.items():
        log.write_text(text.replace(old, new))
        assert check(log).returncode != 0


@pytest.mark.parametrize("ranks", [1, 2])
def test_resuming_repeats_the_run_bit_for_bit(video, data, tmp_path, ranks):
    words = ["--seed=1", data, f"--nproc={ranks}", "schedule.steps=12", "target.enabled=false"]
    words += ["global_batch_size=8", "input.mirror=true", "model.learn_variance=true"]
    words += ["schedule.warmup_steps=2"]
    whole = video.summary("whole", *words)
    video.summary("parts", *words, "--max_steps=5")
    resumed = video.summary("parts", "--resume", f"--nproc={ranks}")
    assert resumed["resumed_from_step"] == 5 and resumed["metrics"] == whole["metrics"]
    first, second = (
        load_file(tmp_path / run / "checkpoints/step-00000012/shard-00000.safetensors")
        for run in ["whole", "parts"]
    )
    assert all(first[name].equal(second[name]) for name in first)
    assert not first["model/pos_embed"].equal(first["optimizer/0/pos_embed/trained"])


class Features(torch.nn.Module):
    def forward(self, x):
        return x.flatten(3).mean(3).flatten(1)[:, ::5]


def test_scores_do_not_depend_on_ranks_batches_or_the_weights_file(video, data, tmp_path):
    torch.jit.trace(Features(), torch.zeros(2, 3, 16, 16)).save(tmp_path / "features.pt")
    words = [data, "precision=fp32", "quality.video_frames=3", "quality.horizons=0.5,3.75,4"]
    words += ["quality.image_network=features.pt", "quality.video_network=features.pt"]
    trained = video.summary("run", "--seed=1", "--max_steps=40", *words)["metrics"]
    assert {"fid_0.5s", "fid_rollout_3.75s", "fvd"} < set(trained) and "fid_4s" not in trained
    assert (trained["windows_3.75s"], trained["windows_4s"]) == (3, 1)

    video("export", "--weights=run", "--out=model.safetensors")
    average = {f"_orig_mod.{k}": v for k, v in load_file(tmp_path / "model.safetensors").items()}
    other = {name: 0 * value for name, value in average.items()}
    torch.save(
        {"model": other, "ema": average, "args": argparse.Namespace()}, tmp_path / "a.pth.tar"
    )
    for out, more in {
        "one": ["--weights=a.pth.tar", *words],
        "three": ["--weights=run", "--nproc=3", "evaluation.samples_per_rank=5"],
    }.items():
        assert video.summary(out, "eval", *more)["metrics"] == pytest.approx(trained, rel=1e-3)


def test_fid_runs_on_an_exported_inception(video, data, tmp_path):
    class Inception(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.net = torchvision.models.inception_v3(init_weights=False, transform_input=True)
            self.net.fc = torch.nn.Identity()
            for layer in self.net.modules():
                if isinstance(layer, torch.nn.Conv2d):
                    torch.nn.init.kaiming_normal_(layer.weight)

        def forward(self, x):
            return self.net(torch.nn.functional.interpolate(x, 299, mode="bilinear"))

    torch.manual_seed(1)
    torch.jit.trace(Inception().eval(), torch.rand(1, 3, 16, 16)).save(tmp_path / "inception.pt")
    words = [data, "--max_steps=1", "quality.horizons=3.5"]
    metrics = video.summary("run", *words, "quality.image_network=inception.pt")["metrics"]
    assert metrics["windows_3.5s"] == 6 and metrics["fid_3.5s"] > 0
    assert "fails on an input of [2, 3, 16, 16, 16]" in video.refusal(
        *words, "quality.video_network=inception.pt"
    )
    torch.save({}, tmp_path / "dict.pth")
    assert "is no TorchScript module" in video.refusal(*words, "quality.image_network=dict.pth")


@pytest.mark.parametrize("ending", ["mp4", "gif"])
def test_predict_films_the_rollout_beside_the_truth(video, data, tmp_path, ending):
    video("--out=run", "--seed=1", "--max_steps=1")
    words = [f"{data}/robot/trip 8", "predict.seconds=2", f"predict.format={ending}"]
    record = json.loads(video("predict", "--weights=run", "--out=seen", *words).stdout)
    assert record["video"] == str(tmp_path / f"seen/videos/trip 8.{ending}")
    frames = read_video(record["video"], 512, 256).astype(int)
    assert record["frames"] == 8 and len(frames) == 9
    # A model of changes starts out repeating the last frame.
    assert np.abs(frames[-1, :, :256] - frames[0, :, 256:]).mean() < 6
    assert np.abs(frames[-1, :, 256:] - frames[0, :, 256:]).mean() > 6
    assert record["psnr"] == pytest.approx(record["psnr_repeat_last"], abs=0.3)


def test_a_model_on_latents_prepares_trains_and_predicts(video, data, tmp_path):
    torch.manual_seed(1)
    vae = AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 2,
        up_block_types=["UpDecoderBlock2D"] * 2,
        block_out_channels=[32, 64],
        layers_per_block=2,
    )
    vae.save_pretrained(tmp_path / "vae")
    words = ["--preset=cdit_s", data, "input.size=16", "model.depth=2", "vae.widths=32,64"]
    assert "needs vae.weights" in video.refusal("prepare", *words)
    words += ["vae.weights=vae", "global_batch_size=2", "sampler.steps=3"]
    assert "lower input.margin from 64" in video.refusal("prepare", *words)
    words += ["input.margin=1"]
    video("prepare", *words)
    cached = sorted((tmp_path / "cache").rglob("*.latents"))
    pixels = np.fromfile(cached[0].with_suffix("").with_suffix(".rgb"), np.uint8)
    images = torch.tensor(pixels).view(-1, 16, 16, 3).permute(0, 3, 1, 2) / 127.5 - 1
    latents = np.fromfile(cached[0], np.float32).reshape(-1, 8, 8, 8)
    expected = 0.18215 * vae.encode(images).latent_dist.mean.detach()
    assert len(cached) == 9 and np.allclose(latents[:, :4], expected, atol=1e-5)

    summary = video.summary("run", *words, "--max_steps=2", "--nproc=2")
    assert set(summary["losses"]) > {"mse", "vb"} and 0.9 < summary["metrics"]["val_loss"] < 1.1
    assert summary["metrics"]["psnr_rollout_2s"] > 0
    assert f'"{tmp_path}/vae"' in (tmp_path / "run/config.textproto").read_text()
    printed = video("predict", "--weights=run", f"{data}/robot/trip 8", "--out=seen").stdout
    assert json.loads(printed)["frames"] == 3


def test_bench_reports_the_utilisation(video):
    summary = video.summary("run", "bench", "bench.peak_tflops=2")
    multiply_adds = (14 * 16 + 2 * 16 + 11) * 64**2 + 2 * 16 * 33 * 64
    expected = 6 * multiply_adds * summary["samples_per_second"] / 2e12
    assert summary["flop_utilisation"] == pytest.approx(expected)
    assert 0 < video.summary("measured", "bench")["flop_utilisation"] < 1


def test_a_stored_run_still_opens_and_resumes(video, tmp_path):
    stored = json.loads((STORED / "video-run-v1/summary.json").read_text())
    summary = video.summary("run", "eval", f"--weights={STORED}/video-run-v1")
    assert summary["weights_sha256"] == stored["weights_sha256"]
    shutil.copytree(STORED / "video-run-v1", tmp_path / "old")
    assert video.summary("old", "--resume", "--max_steps=3")["resumed_from_step"] == 2


def test_the_motion_network_learns_the_actions_and_resumes_exactly(video):
    words = [
        "--seed=1",
        "model.motion=true",
        "target.enabled=false",
        "sampler.steps=2",
        "sampler.spacing=trailing",
        "schedule.steps=60",
    ]
    words += ["global_batch_size=16", "evaluation.every_steps=60"]
    summary = video.summary("run", *words)
    metrics = summary["metrics"]
    others = ["psnr_repeat_last", "psnr_blurred_last", "psnr_shuffled_actions"]
    assert all(metrics["psnr"] > metrics[other] + 1 for other in others)
    assert metrics["psnr_rollout_1s"] > metrics["psnr_blurred_last_1s"] + 1
    video("--out=stopped", *words, "--max_steps=7")
    assert video.summary("stopped", "--resume")["weights_sha256"] == summary["weights_sha256"]
