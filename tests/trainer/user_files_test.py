"""A user's files stay as they are, their credentials stay theirs, and stray files do no harm."""

import json
import os
import shutil
import signal
import struct
from pathlib import Path

import pytest
from footage import write_trajectory
from mllogs import check
from processes import ENDLESS, ranks_in_training, read, summary_of, wait_until
from scenes import edit, write_split

BRIEF = ["target.enabled=false", "schedule.steps=3", "schedule.warmup_epochs=0", "input.size=8"]
BRIEF += ["generated.validation_samples=8"]


def refusal_within_little_memory(program, *words):
    process = program.start(*words, under=["prlimit", f"--data={2 << 30}"])
    _, stderr = process.communicate(timeout=60)
    assert process.returncode == 2, stderr
    return stderr


@pytest.mark.parametrize(
    "name", ["results/boxes.json", "metrics.jsonl", "environment.json", "logs/rank-0.txt"]
)
def test_a_file_in_out_is_never_changed(toy, tmp_path, name):
    file = tmp_path / "mine" / name
    file.parent.mkdir(parents=True)
    file.write_text("precious")
    for words in [[], ["--resume"]]:
        assert f"{file} exists" in toy.refusal("--out=mine", *words)
    assert file.read_text() == "precious"


def test_other_files_in_out_are_no_obstacle(toy, tmp_path):
    (tmp_path / "mine/logs").mkdir(parents=True)
    (tmp_path / "mine/logs/slurm-1.out").touch()
    toy("--out=mine", "--max_steps=1")


def test_out_is_not_the_data(resnet, photos):
    assert "same as --data" in resnet.refusal(f"--data={photos}", f"--out={photos}/val/..")


def test_a_report_replaces_only_a_report(trainmark, toy, tmp_path):
    toy("--out=run")
    trainmark("report", "run")
    trainmark("report", "run")
    (tmp_path / "index.html").write_text("<!DOCTYPE html>")
    assert "is no report" in trainmark.refusal("report", "run", "--out=index.html")


def test_standard_output_that_cannot_be_written_is_a_failure(toy, trainmark, tmp_path):
    for program, *words in [
        (toy, "config"),
        (toy, "plan"),
        (toy, "--out=run", "--nproc=2"),
        (trainmark, "report", "run", "--json"),
    ]:
        process = program.start(*words, under=["sh", "-c", 'exec "$@" >/dev/full', "sh"])
        assert process.communicate()[1].count("error: cannot write to standard output") == 1
        assert process.returncode == 1
    assert summary_of(tmp_path / "run")["finished"]


def test_a_hangup_saves_and_stops_except_under_nohup(toy, tmp_path):
    process = toy.start(*ENDLESS, "--nproc=2", under=["env", "--default-signal=HUP"])
    ranks_in_training(tmp_path / "run", process)
    process.send_signal(signal.SIGHUP)
    assert "interrupted by SIGHUP and saved" in process.communicate()[0]
    assert process.returncode == 75

    process = toy.start("--out=run", "--resume", under=["nohup"])
    wait_until((tmp_path / "run/mllog.1.txt").exists)
    ranks_in_training(tmp_path / "run", process)
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGTERM)
    assert "interrupted by SIGTERM" in process.communicate()[0]


def files_that_hold(secret, folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if secret.encode() in path.read_bytes()]


def test_credentials_reach_no_file(trainmark, resnet, tmp_path):
    for program in [trainmark, resnet]:
        program.environment |= {
            "PATH": f"{Path(os.environ['RCLONE']).absolute().parent}:{os.environ['PATH']}",
            "RCLONE_CONFIG": "",
            "NCCL_AUTH": "hush-1",
            "NCCL_TOPO_FILE": "file://me:hush-2@/topology",
        }
    mirror = f"logging.mirror=:local,description='hush-3':{tmp_path}/copies"
    flags = ["--workload=resnet", "--out=runs", "--keep_cache", "--runs=1"]
    said = trainmark("campaign", *flags, "--", *BRIEF, mirror).stdout
    assert (tmp_path / "copies/run-1/summary.json").exists()
    said += resnet("--out=run", *BRIEF, mirror, "--max_steps=1").stdout
    said += resnet.refusal("logging.mirror=:no_such_kind,key=hush-4:x")
    assert "hush" not in said and files_that_hold("hush", tmp_path) == []
    assert "give logging.mirror again" in resnet("--out=run", "--resume").stdout


def test_credentials_that_the_first_release_stored_are_not_passed_on(trainmark, tmp_path):
    trainmark("campaign", "--workload=resnet", "--out=runs", "--keep_cache", "--", *BRIEF)
    for run in tmp_path.glob("runs/run-*"):
        mirror = "logging {\n  mirror: \":s3,secret_access_key=\\'hush\\':bucket\"\n"
        config = run / "config.textproto"
        config.write_text(config.read_text().replace("logging {\n", mirror))
        edit(run / "environment.json", lambda record: record["variables"].update(NCCL_AUTH="hush"))
    trainmark("package", "runs", "--org=Acme", "--out=out")
    trainmark("report", "runs", "--out=out")
    assert files_that_hold("hush", tmp_path / "out") == []
    assert len(files_that_hold("secret_access_key", tmp_path / "out")) == 2


def test_the_logs_prefix_in_a_name_does_not_break_the_log(resnet, trainmark, tmp_path):
    name = "a :::MLLOG eval_accuracy"
    resnet("--out=run", *BRIEF, f"submission.org={name}")
    log = tmp_path / "run/mllog.txt"
    assert check(log, "4.0.0").returncode == 0
    [line] = [line for line in read(log).splitlines() if "submission_org" in line]
    assert json.loads(line[9:])["value"] == name and "eval_accuracy" not in line
    [result] = json.loads(trainmark("score", "run", "--json", code=1).stdout)["results"]
    assert result["runs"][0]["failure"] is None


def test_stray_files_among_images_are_named_without_being_read(resnet, photos):
    stray = photos / "val/red/stray"
    stray.touch()
    os.truncate(stray, 12 << 30)
    said = refusal_within_little_memory(resnet, f"--data={photos}")
    assert f"{stray}: it is not JPEG, PNG" in said
    stray.unlink()
    os.mkfifo(stray)
    assert f"{stray} is not a regular file" in refusal_within_little_memory(
        resnet, f"--data={photos}"
    )


def test_a_fifo_hangs_no_reader(dlrm, video, tmp_path):
    os.mkfifo(tmp_path / "a.mp4")
    for program, *words in [
        (video, "--data=a.mp4"),
        (dlrm, "--data=a.mp4"),
        (dlrm, "export", "--weights=a.mp4"),
    ]:
        assert "a.mp4" in refusal_within_little_memory(program, *words)


def test_links_that_lead_in_circles_are_passed_over(resnet, video, photos, tmp_path):
    write_trajectory(tmp_path / "films/trip", frames=16)
    for folder in [photos / "train/red", photos / "train", tmp_path / "films"]:
        (folder / "here").symlink_to(".")
        (folder / "here too").symlink_to(".")
        (folder / "up").symlink_to("..")
    assert "48 training and 15 validation" in resnet("prepare", f"--data={photos}").stdout
    assert "1 clips, 1 of them with poses" in video("prepare", "--data=films").stdout


def test_a_coco_file_name_stays_in_its_folder(maskrcnn, tmp_path):
    write_split(tmp_path / "coco", "train", 4)
    annotations = write_split(tmp_path / "coco", "val", 2, seed=1)
    outside = shutil.copy(tmp_path / "coco/val/0.jpg", tmp_path)
    for name in ["../../0.jpg", str(outside)]:
        edit(annotations, lambda coco, name=name: coco["images"][0].update(file_name=name))
        assert f"'{name}', which is not within" in maskrcnn.refusal("--data=coco")


def test_a_safetensors_header_of_too_many_values_takes_little_memory(resnet, tmp_path):
    header = b'{"a":[' + b"[]," * 33_000_000 + b"[]]}"
    (tmp_path / "wide.safetensors").write_bytes(struct.pack("<Q", len(header)) + header)
    said = refusal_within_little_memory(resnet, "export", "--weights=wide.safetensors")
    assert "more than 2000000 values" in said
