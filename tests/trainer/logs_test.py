"""What a run shows of itself: the console, metrics.jsonl, TensorBoard, and their mirror."""

import fcntl
import io
import json
import math
import os
import pty
import re
import shutil
import struct
import subprocess
import termios
from contextlib import suppress
from pathlib import Path

import pytest
from PIL import Image
from processes import ENDLESS, ranks_in_training, read, wait_until
from tensorboard.backend.event_processing import event_accumulator, plugin_event_accumulator


def logged(program, out, name):
    """The values of one metric by their `step`."""
    lines = [line for line in program.metrics(out) if name in line.get("data", {})]
    return {tuple(line["step"]): line["data"][name] for line in lines}


def test_plain_lines_have_the_time_and_come_from_rank_0_alone(toy, tmp_path):
    printed = toy("--out=run", "--nproc=2", "samples=480").stdout
    [line] = [line for line in printed.splitlines() if line.startswith("step 20/")]
    assert re.fullmatch(
        r"step 20/80  epoch 0.50  fit .* lr 0.01  [\d.]+ samples/s  ETA \d+:\d\d  25%  "
        r"[\d.]+ ms/step  data [\d.]+ ms .* peak [\d.]+ GiB  \[\d{4}-\d\d-\d\d \d\d:\d\d:\d\dZ\]",
        line,
    )
    assert re.findall(r"^(epoch \d  40 steps|eval at step \d+)", printed, re.M) == [
        *["epoch 1  40 steps", "eval at step 40", "epoch 2  40 steps", "eval at step 80"]
    ]
    assert "\r" not in printed and "step 20/80" in read(tmp_path / "run/logs/rank-1.txt")


def test_a_terminal_gets_a_bar_that_fits_and_leaves_no_trace(toy):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    words = [toy.binary, "samples=480", "fault.kind=slow_step", "fault.seconds=0.02"]
    with subprocess.Popen(words, cwd=toy.folder, env={"TERM": "xterm"}, stdout=theirs):
        os.close(theirs)
        printed = ""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                printed += chunk.decode()
    bars = [part for part in printed.split("\r\x1b[K") if part.startswith("[")]
    pattern = r"\[#+\.+\] \d+% \d+/80 loss \S+ ETA \S+ epoch [\d.]+ \d+/s [\d.]+ms"
    assert any(re.match(pattern, bar) for bar in bars) and max(map(len, bars)) < 80
    screen = [line.rpartition("\r\x1b[K")[2] for line in printed.split("\r\n")]
    assert not any(line.startswith(("[", "step ")) for line in screen)
    epochs = [line for line in screen if line.startswith(("epoch ", "eval "))]
    assert any(re.match(r"epoch 2  40 steps in \S+  loss ", line) for line in epochs)
    assert max(map(len, epochs)) < 80


def test_losses_are_summed_and_averaged_beside_what_is_only_logged(toy):
    for ranks in [1, 3]:
        toy(f"--out={ranks}", "--seed=1", f"--nproc={ranks}", "logging.every_steps=1")
    fit, penalty, total = (logged(toy, 3, f"train.{n}") for n in ["fit", "penalty", "total_loss"])
    assert fit == pytest.approx(logged(toy, 1, "train.fit"), rel=1e-3)
    assert total == pytest.approx({step: fit[step] + penalty[step] for step in fit})
    assert fit[(2,)] == pytest.approx(sum(fit[2, step] for step in range(9, 17)) / 8)
    assert logged(toy, 3, "train.slope")[10, 80] == pytest.approx(2, abs=0.1)
    assert float(logged(toy, 3, "train.unbounded")[10, 80]) == math.inf


def test_every_metric_has_its_unit_before_its_first_value(toy):
    toy("--out=run", "--nproc=2")
    units = {}
    for line in toy.metrics("run"):
        assert all(isinstance(line[key], str) for key in ["timestamp", "datetime", "elapsedtime"])
        if line["type"] == "METADATA":
            units[line["metric"]] = line["metadata"]["unit"]
        elif line["step"] != "PARAMETER":
            assert line["type"] == "LOG" and line["data"].keys() <= units.keys()
    assert units["train.throughput"] == "samples/s" and units["train.collective_wait"] == "s"
    assert units["eval.error"] is None and units["train.peak_memory"] == "B"


@pytest.mark.parametrize(("fault", "part"), [("slow_step", "compute"), ("slow_input", "data")])
def test_a_slow_ranks_own_time_is_told_from_the_waiting_of_the_rest(toy, tmp_path, fault, part):
    slow = [f"fault.kind={fault}", "fault.rank=1", "fault.seconds=0.1", "loader.threads=1"]
    toy("--out=run", "--nproc=2", "--max_steps=10", "samples=480", *slow)

    def largest_part(rank):
        line = re.search("step 10/.*", read(tmp_path / f"run/logs/rank-{rank}.txt"))[0]
        return max(re.findall(r"(\w+) ([\d.]+) ms ", line), key=lambda pair: float(pair[1]))[0]

    assert [largest_part(0), largest_part(1)] == ["collectives", part]


def test_tensorboard_reads_scalars_and_pictures(resnet, photos, tmp_path):
    words = [
        f"--data={photos}",
        "global_batch_size=12",
        "schedule.epochs=3",
        "target.enabled=false",
    ]
    resnet("--out=run", *words, "logging.every_steps=1")
    board = event_accumulator.EventAccumulator(str(tmp_path / "run/tensorboard")).Reload()
    for phase, name in [("train", "loss"), ("eval", "top1")]:
        values = logged(resnet, "run", f"{phase}.{name}")
        by_step = {step[1]: value for step, value in values.items() if len(step) == 2}
        shown = {event.step: event.value for event in board.Scalars(f"{phase}/{name}")}
        assert shown == pytest.approx(by_step) and len(shown) == (12 if phase == "train" else 3)
        assert [event.step for event in board.Scalars(f"{phase}_epoch/{name}")] == [1, 2, 3]

    event = board.Images("eval/samples")[-1]
    picture = Image.open(io.BytesIO(event.encoded_image_string))
    assert picture.size == (event.width, event.height) == (8 * 32, 37)
    # The first five are of the class "blue", and the next are "green".
    assert picture.getpixel((16, 16))[2] >= 120 and picture.getpixel((7 * 32, 16))[1] >= 110


def test_tensorboard_hides_the_steps_that_a_resumed_run_takes_again(toy, tmp_path):
    toy("--out=run", "logging.every_steps=1", "--max_steps=12")
    shutil.rmtree(tmp_path / "run/checkpoints/step-00000012")
    toy("--out=run", "--resume", "--max_steps=10")
    board = plugin_event_accumulator.EventAccumulator(str(tmp_path / "run/tensorboard"))
    board.Reload()
    assert [event.step for event in board.Tensors("train/fit")] == list(range(1, 11))
    starts = [line["data"] for line in toy.metrics("run") if line.get("step") == "PARAMETER"]
    assert [start["resumed_from_step"] for start in starts] == [0, 8]
    assert (tmp_path / "run/environment.1.json").exists()


def test_peak_memory_is_not_that_of_the_program_that_launched_the_run(toy):
    held = b"x" * 2**29
    assert 2**20 < toy.summary("run")["peak_resident_bytes"] < len(held)


def test_the_environment_is_recorded_without_secrets(toy, tmp_path):
    toy.environment |= {"NCCL_DEBUG": "WARN", "TORCH_HUB_TOKEN": "hush", "OTHER": "hush"}
    toy("bench", "--out=run", "--nproc=2")
    text = read(tmp_path / "run/environment.json")
    environment = json.loads(text)
    assert environment["variables"]["NCCL_DEBUG"] == "WARN" and "hush" not in text
    assert [rank["device"] for rank in environment["ranks"]] == ["cpu", "cpu"]


@pytest.fixture(params=["folder", "rclone"])
def mirror(request, toy, tmp_path):
    """A value of logging.mirror that stands for the folder `my $(copies)`."""
    toy.environment |= {
        "PATH": f"{Path(os.environ['RCLONE']).absolute().parent}:{os.environ['PATH']}",
        "RCLONE_CONFIG": "",
        "RCLONE_CONFIG_STORE_TYPE": "alias",
        "RCLONE_CONFIG_STORE_REMOTE": str(tmp_path),
    }
    return f"logging.mirror={'store:' if request.param == 'rclone' else ''}my $(copies)"


def files(folder):
    found = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


def test_the_mirror_follows_the_run_and_ends_whole(toy, tmp_path, mirror):
    copy = tmp_path / "my $(copies)/run"
    keys = ["logging.mirror_seconds=0.1", "logging.flush_seconds=0.1", "--nproc=2"]
    slow = ["fault.kind=slow_step", "fault.seconds=0.02"]
    process = toy.start(*ENDLESS, mirror, *keys, *slow)
    wait_until(lambda: "eval.error" in read(copy / "metrics.jsonl"))
    process.terminate()
    assert "warning" not in process.communicate()[0] and process.returncode == 75
    logs = {n: data for n, data in files(tmp_path / "run").items() if n.parts[0] != "checkpoints"}
    assert files(copy) == logs and Path("summary.json") in logs
    assert (
        b"copies" not in (tmp_path / "run/checkpoints/latest/shard-00000.safetensors").read_bytes()
    )
    assert "is not empty" in toy.refusal("--out=other/run", mirror)


def test_a_mirror_that_fails_later_only_warns(toy, tmp_path, mirror):
    toy("--out=run", mirror, "--max_steps=8")
    shutil.rmtree(tmp_path / "my $(copies)")
    (tmp_path / "my $(copies)").write_text("in the way")
    assert "warning: the mirror is out of date" in toy("--out=run", "--resume").stdout
    assert "logging.mirror: " in toy.refusal("--out=new", mirror)


def test_a_resumed_run_takes_its_own_copy_but_no_other_runs(toy, tmp_path, mirror):
    toy("--out=a/run", "--seed=1", mirror, "--max_steps=2")
    toy("--out=a/run", "--resume")
    toy("--out=b/run", "--seed=2", "--max_steps=2")
    assert "no copy of this run" in toy.refusal("--out=b/run", "--resume", mirror)
    assert '"finished": true' in read(tmp_path / "my $(copies)/run/summary.json")


@pytest.mark.parametrize("fault", ["exception", "slow_step"])
def test_the_mirror_gets_the_error(toy, tmp_path, fault):
    words = [f"fault.kind={fault}", "fault.step=5", "distributed.timeout_seconds=1"]
    error = toy("--out=run", "logging.mirror=copies", *words, code=1).stderr
    assert error.startswith("error: ") and error in read(tmp_path / "copies/run/logs/rank-0.txt")


def test_a_mirror_that_cannot_work_is_refused(toy):
    assert "in the run folder" in toy.refusal("--out=run", "logging.mirror=.")
    toy.environment["PATH"] = ""
    assert "cannot start rclone" in toy.refusal("logging.mirror=store:logs")


def test_logs_wait_for_their_interval(toy, tmp_path):
    process = toy.start(*ENDLESS, "logging.flush_seconds=3600", "logging.tensorboard=false")
    ranks_in_training(tmp_path / "run", process)
    assert any(line.startswith("eval at") for line in process.stdout)
    assert read(tmp_path / "run/metrics.jsonl") == ""
    process.terminate()
    process.communicate()
    assert logged(toy, "run", "eval.error") and not (tmp_path / "run/tensorboard").exists()
