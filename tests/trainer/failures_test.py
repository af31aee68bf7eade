"""Bad input gets one message and exit code 2. A failure while running gets 1 and ends all ranks."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from processes import is_running, listening_addresses, wait_until

ENDLESS = ["--out=run", "--nproc=2", "schedule.epochs=10000", "target.enabled=false"]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["optimizer.momentun=0.5"], "did you mean 'optimizer.momentum'"),
        (["precision=fp8"], "fp8"),
        (["global_batch_size=0"], "global_batch_size"),
        (["--nproc=5"], "use 45 or 50"),
        (["target.metric=top2"], "top2"),
        (["input.mean=1,2"], "input.mean"),
        (["schedule.warmup_epochs=9"], "warm"),
        (["--preset=cifar"], "cifar"),
        (["--preset=cifar10"], "needs --data"),
        (["--data=absent"], "absent"),
        (["--data=absent", "--nproc=2"], "absent"),
        (["eval", "--weights=absent"], "absent"),
        (["bench", "--preset=imagenet", "global_batch_size=1000000", "--device=cpu"], "GiB"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_run(resnet, tmp_path, words, named):
    assert named in resnet.refusal(*words)
    assert not (tmp_path / "runs").exists()


def test_a_misspelt_key_in_a_file_is_named_with_its_line(resnet, tmp_path):
    (tmp_path / "mine").write_text("global_batch_size: 8\nshedule { epochs: 1 }\n")
    assert re.search("mine, line 2.*shedule", resnet.refusal("--preset=mine"))
    (tmp_path / "mine").write_text("")
    assert "mine sets no keys" in resnet.refusal("--preset=mine")


@pytest.mark.parametrize("words", [["prepare"], ["train"], ["train", "--nproc=2"]])
def test_an_image_that_broke_since_the_last_check_is_named(resnet, photos, words):
    resnet("prepare", f"--data={photos}")
    broken = photos / "train/green/4.jpg"
    os.truncate(broken, broken.stat().st_size - 100)
    assert f"{broken}: broken JPEG" in resnet.refusal(*words, f"--data={photos}")


def test_mistakes_in_the_layout_are_named(resnet, photos):
    data = f"--data={photos}"
    assert "model.classes=3" in resnet.refusal(data, "model.classes=2")
    assert "among the images" in resnet.refusal(data, f"--out={photos}/train/run")
    (photos / "classes.txt").write_text("")
    assert "classes.txt lists no classes" in resnet.refusal(data)
    (photos / "classes.txt").unlink()
    shutil.rmtree(photos / "train")
    assert f"{photos}/train" in resnet.refusal(data)


def test_weights_of_another_model_are_listed(resnet):
    resnet("--out=run", "--max_steps=1")
    message = resnet.refusal("eval", "--weights=run", "model.backbone.blocks=2", "model.classes=3")
    assert all(kind in message for kind in ["missing", "extra", "mis-shaped", "fc.bias"])


@pytest.mark.parametrize("ranks", [1, 2])
def test_divergence_names_the_step_and_saves_nothing(resnet, tmp_path, ranks):
    words = ["--out=run", f"--nproc={ranks}", "schedule.peak_learning_rate=1e30"]
    stderr = resnet(*words, code=1).stderr
    assert re.fullmatch(r"error: .*loss is -?(nan|inf) at step \d;.*\n", stderr)
    assert json.loads((tmp_path / "run/summary.json").read_text())["status"] == "failed"
    assert '"aborted"' in (tmp_path / "run/mllog.txt").read_text()
    assert not (tmp_path / "run/checkpoints").exists()


def test_a_rate_beyond_fp32_is_refused_by_name(resnet):
    stderr = resnet("--out=run", "schedule.peak_learning_rate=1e300", code=2).stderr
    assert "schedule.peak_learning_rate" in stderr


def test_a_last_update_that_diverges_is_not_saved(resnet, tmp_path):
    words = ["--out=run", "--nproc=2", "--max_steps=1", "schedule.peak_learning_rate=1e30"]
    words += ["schedule.warmup_epochs=0", "optimizer.weight_decay=1e30"]
    assert "is not finite after step 1" in resnet(*words, code=1).stderr
    assert not (tmp_path / "run/checkpoints").exists()


def ranks_of(launcher):
    """Waits until training has begun, and returns the process ids of the ranks."""
    assert any(line.startswith("step ") for line in launcher.stdout)
    children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children")
    return [int(word) for word in children.read_text().split()]


def test_a_dead_rank_ends_the_job(resnet):
    with resnet.start(*ENDLESS) as launcher:
        ranks = ranks_of(launcher)
        os.kill(ranks[1], signal.SIGKILL)
        assert "rank 1 died of signal 9" in launcher.communicate()[1]
    assert launcher.returncode == 1 and not any(map(is_running, ranks))


def test_ranks_listen_on_loopback_and_die_with_their_launcher(resnet):
    with resnet.start(*ENDLESS) as launcher:
        try:
            ranks = ranks_of(launcher)
            assert listening_addresses(ranks) == {"0100007F"}
            assert "another process" in resnet.refusal("--out=run", "--resume")
        finally:
            launcher.kill()
        wait_until(lambda: not any(map(is_running, ranks)))
