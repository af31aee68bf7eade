"""The GPU check passes on a CPU, and it can fail."""

import json
import shutil
import sys
import textwrap

import pytest
from conftest import Program


def report_of(program, *words, code=0):
    program("check", "--out=check", *words, code=code)
    report = json.loads((program.folder / "check/report.json").read_text())
    return report, {item["name"]: item for item in report["items"]}


def test_the_check_passes_on_the_cpu(trainmark):
    report, items = report_of(
        trainmark, "--device=cpu", "--only=dlrm/tiny.Default,dlrm/tiny.All,NvjpegTakes"
    )
    assert report["verdict"] == "passed"
    assert items["DeviceDecoderTest.NvjpegTakesOrdinaryFiles"]["detail"] == "needs a GPU"
    assert "graph" in items["dlrm/tiny.AllFastPaths"]["figures"]["fast_paths"]
    assert items["dlrm/tiny.Default"]["figures"]["qualification"]["source"] == "trials"
    assert "is not an empty folder" in trainmark.refusal("check", "--device=cpu", "--out=check")


def test_speed_is_the_ratio_to_a_real_peer(trainmark):
    words = ["--device=cpu", "--speed=resnet", f"--python={sys.executable}"]
    words += ["--only=trainmark,eager", "--", "--batch=2", "--steps=1", "--warmup=0"]
    report, items = report_of(trainmark, *words)
    ours, theirs = (items[name]["figures"]["samples_per_second"] for name in ["trainmark", "eager"])
    assert report["speed"] == {
        "fastest_peer": "eager",
        "all_peers_ran": False,
        "ratios": {"trainmark": pytest.approx(ours / theirs)},
    }


@pytest.fixture
def faulty(trainmark, fake_driver, tmp_path):
    """The real CLI on two made-up GPUs, in a bundle whose other programs misbehave."""
    root = tmp_path / "bundle"
    libraries = {"libtorch": "", "cuda_build": True, "versions": {}, "openmp_runtimes": []}
    libraries["gpu_errors"] = ["", ""]
    dull = {"name": "dull", "presets": [], "metrics": [], "train_flags": {}, "benchmarks": []}
    dull["acceptance"] = {"preset": "", "samples_per_rank": 0, "is_default": True}
    files = {
        "bundle.json": json.dumps({"libtorch": "9.9", "workloads": ["dull"]}),
        "descriptions/dull.json": json.dumps(dull),
        "benchmarks/dull.py": "",
        "torch/version.py": "__version__ = '9.9'",
        "torch/lib/libtorch_cuda.so": "",
        "bin/dull": '#!/bin/sh\necho "$@" >&2; [ "$1" = --help ] || exit 3',
        "libexec/libraries": f"#!/bin/sh\necho '{json.dumps(libraries)}'",
        "libexec/gpu_tests": textwrap.dedent("""\
            #!/bin/sh
            say() { echo "{\\"testsuites\\": [{\\"testsuite\\": [$2]}]}" >"${1#*json:}"; }
            case $1 in
              *list_tests) echo A.; printf '  %s\\n' Crashes Hangs Fails Passes/0 IsEmpty ;;
              *Crashes*) kill -SEGV $$ ;;
              *Hangs*) exec sleep 600 ;;
              *Fails*) say "$2" '{"failures": [{"failure": "1 is not 2"}]}'; exit 1 ;;
              *Passes*) echo so far; cp -r check "seen-with-$TRAINMARK_TEST_GPUS"
                say "$2" '{"result": "COMPLETED"}' ;;
            esac"""),
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
        (root / name).chmod(0o755)
    program = Program(shutil.copy(trainmark.binary, root / "bin"), tmp_path)
    program.environment |= fake_driver | {"TRAINMARK_LIBTORCH": str(root / "torch")}
    return program


def test_one_failure_hides_nothing_else(faulty):
    report, items = report_of(faulty, "--time_limit=20", "--jobs=1", code=1)
    assert report["verdict"] == "failed"
    assert report["system"]["gpus"][1]["name"] == "Fake H100"
    assert [name for name, item in items.items() if item["verdict"] != "failed"] == ["A.Passes"]
    for name, detail in {
        "A.Crashes": "signal 11",
        "A.Hangs": "stopped after 10 s",
        "A.Fails": "1 is not 2",
        "A.IsEmpty": "no test ran",
        "dull/tiny.TwoNcclRanks": "--device=cuda",
    }.items():
        assert detail in items[name]["detail"]

    midway = json.loads((faulty.folder / "seen-with-2/report.json").read_text())
    assert (faulty.folder / "seen-with-2/A.Passes/output.txt").read_text() == "so far\n"
    verdicts = [item["verdict"] for item in midway["items"]]
    assert verdicts[-3:] == ["failed", "running", "not_run"]


@pytest.mark.parametrize(
    ("replays", "code", "detail"),
    [(202, 0, "met its target in 200 steps"), (200, 1, "the graph took 200 of 202 steps")],
)
def test_the_graph_must_take_every_step_including_those_undone(faulty, replays, code, detail):
    summary = {"target_met": True, "steps": 200, "steps_taken": 202, "graph_replays": replays}
    summary |= {"fast_paths": ["graph"], "qualification": {"rejected": []}}
    (faulty.folder / "bundle/bin/dull").write_text(
        textwrap.dedent(f"""\
            #!/bin/sh
            for word; do
              case $word in --out=*)
                mkdir -p "${{word#*=}}"
                echo '{json.dumps(summary)}' >"${{word#*=}}/summary.json"
              esac
            done""")
    )
    _, items = report_of(faulty, "--only=dull/tiny.Default", code=code)
    assert detail in items["dull/tiny.Default"]["detail"]


def test_the_items_run_even_if_the_first_look_at_the_gpus_crashes(faulty):
    probe = faulty.folder / "bundle/libexec/libraries"
    probe.write_text(probe.read_text().replace("\n", '\n[ -z "$1" ] || kill -SEGV $$\n'))
    report, items = report_of(faulty, "--only=Passes", "--jobs=2", code=1)
    assert "GPU 0 cannot compute" in report["findings"][0]["what"]
    assert (report["verdict"], items["A.Passes"]["verdict"]) == ("failed", "passed")


def test_what_would_spoil_the_check_stops_it_at_once(faulty):
    assert "cannot" in faulty.refusal("check", "--out=bundle/bundle.json/below")
    assert "absent" in faulty.refusal("check", "--speed=dull", "--python=absent")
    (faulty.folder / "bundle/libexec/gpu_tests").unlink()
    assert "gpu_tests: No such file" in faulty("check", code=2).stdout


def test_without_a_gpu_it_does_not_fall_back_to_the_cpu(trainmark):
    assert "--device=cpu" in trainmark.refusal("check")
