"""The bundle's proof: built against PyTorch's wheel, it trains with nothing but that wheel.

TRAINMARK_LIBTORCH names the wheel's torch folder, for the build and for this test.
"""

import json
import os
import re
import shutil
import subprocess
import tarfile
import time
from pathlib import Path

import pytest

ARCHIVE = Path(os.environ["BUNDLE"]).absolute()
TORCH = Path(os.environ["TRAINMARK_LIBTORCH"]).resolve()
VERSION = re.search("__version__ = '(.*)'", (TORCH / "version.py").read_text())[1]
WHEEL_PYTHON = TORCH.parents[3] / "bin/python3"
C_LIBRARY = re.compile(r"(/usr)?/lib.*/(ld-linux-x86-64|ld|lib(c|dl|m|pthread|rt|util))[-.][^/]*")
OPENMP = re.compile(r"lib(gomp|omp|iomp5)[-.].*")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a clüster")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return (folder / "trainmark").resolve()


def run(folder, words, environment):
    words = list(map(str, words))
    return subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)


def libraries_of(folder, words, environment):
    """Runs a program to its end, and returns every library that it had mapped."""
    program = subprocess.Popen(words, cwd=folder, env=environment)
    libraries = set()
    while program.poll() is None:
        for line in Path(f"/proc/{program.pid}/maps").read_text().splitlines():
            fields = line.split(maxsplit=5)
            if "x" in fields[1] and fields[-1].startswith("/"):
                libraries.add(Path(fields[-1]))
        time.sleep(0.02)
    assert program.returncode == 0
    assert TORCH / "lib/libtorch_cuda.so" in libraries
    return libraries


def faults(libraries, bundle):
    found = [
        f"foreign: {file.name}"
        for file in libraries
        if not (bundle in file.parents or TORCH.parent in file.parents)
        and not C_LIBRARY.fullmatch(str(file))
    ]
    runtimes = [file for file in libraries if OPENMP.fullmatch(file.name)]
    return found if len(runtimes) == 1 else [*found, f"{len(runtimes)} OpenMP runtimes"]


@pytest.mark.parametrize("found_by", ["setting", "python3"])
def test_tiny_trains_with_an_empty_environment(bundle, tmp_path, found_by):
    environment = {"TRAINMARK_LIBTORCH": str(TORCH)}
    workloads = json.loads((bundle / "bundle.json").read_text())["workloads"]
    if found_by == "python3":
        environment, workloads = {"PATH": str(WHEEL_PYTHON.parent)}, workloads[:1]
    for workload in workloads:
        words = [bundle / "bin" / workload, "--device=cpu", f"--out={workload}"]
        assert faults(libraries_of(tmp_path, words, environment), bundle) == []
        assert json.loads((tmp_path / workload / "summary.json").read_text())["target_met"]


def test_the_wheel_installs_a_command_that_finds_its_own_torch(tmp_path):
    subprocess.run([WHEEL_PYTHON, "-m", "venv", "--system-site-packages", tmp_path], check=True)
    wheel = Path(os.environ["WHEEL"]).absolute()
    # Without an index this fails unless the PyTorch that is there satisfies the wheel.
    subprocess.run([tmp_path / "bin/pip", "install", "--no-index", wheel], check=True)
    words = [tmp_path / "bin/trainmark", "dlrm", "--device=cpu", "--out=run"]
    done = run(tmp_path, words, {"TRAINMARK_LIBTORCH": "/of/another/installation"})
    assert done.returncode == 0, done.stderr
    summary = json.loads((tmp_path / "run/summary.json").read_text())
    assert summary["target_met"] and wheel.name.startswith(f"trainmark-{summary['version']}-")


def test_a_bundle_that_carries_libtorch_needs_nothing_else(bundle, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    (copy / "libtorch").symlink_to(TORCH.parent)
    words = [copy / "bin/trainmark", "dlrm", "--device=cpu", "--max_steps=2"]
    assert run(tmp_path, words, {"TRAINMARK_LIBTORCH": "/another/version"}).returncode == 0


def test_the_proof_sees_a_foreign_library_and_a_second_openmp(bundle, tmp_path):
    # The oracles' Python, which runs this test, comes with LLVM's runtime.
    other = Path(os.__file__).parents[1] / "libomp.so"
    environment = {"TRAINMARK_LIBTORCH": str(TORCH), "LD_PRELOAD": str(other)}
    words = [bundle / "bin/resnet", "--device=cpu", "--max_steps=2"]
    found = faults(libraries_of(tmp_path, words, environment), bundle)
    assert found == ["foreign: libomp.so", "2 OpenMP runtimes"]
    doctor = run(tmp_path, [bundle / "bin/trainmark", "doctor", "--device=cpu"], environment)
    assert doctor.returncode == 1 and "two OpenMP runtimes" in doctor.stdout


def test_a_clusters_own_libraries_do_not_displace_ours(bundle, tmp_path):
    for name in ["libstdc++.so.6", "libcudart.so.13", "libgomp.so.1", "libc10.so", "libz.so.1"]:
        (tmp_path / name).write_text("of another release")
    (tmp_path / "link").symlink_to(bundle / "bin/resnet")
    environment = {"TRAINMARK_LIBTORCH": str(TORCH), "LD_LIBRARY_PATH": str(tmp_path)}
    words = [tmp_path / "link", "--device=cpu", "--max_steps=2"]
    assert faults(libraries_of(tmp_path, words, environment), bundle) == []


def test_nvrtc_compiles_within_the_bundle_and_outside_it(bundle, tmp_path):
    environment = {"TRAINMARK_LIBTORCH": str(TORCH)}
    doctor = run(
        tmp_path, [bundle / "bin/trainmark", "doctor", "--device=cpu", "--json"], environment
    )
    assert json.loads(doctor.stdout)["findings"] == []
    outside = run(tmp_path, [Path(os.environ["LIBRARIES"]).absolute()], {})
    assert json.loads(outside.stdout)["nvrtc_error"] == ""


def test_another_version_is_refused_naming_both(bundle, tmp_path):
    (tmp_path / "version.py").write_text("__version__ = '2.9.1+cu128'\n")
    environment = {"TRAINMARK_LIBTORCH": str(tmp_path)}
    refusal = run(tmp_path, [bundle / "bin/resnet"], environment)
    doctor = run(tmp_path, [bundle / "bin/trainmark", "doctor"], environment)
    assert (refusal.returncode, doctor.returncode) == (2, 1)
    for text in [refusal.stderr, doctor.stdout]:
        assert VERSION in text and "2.9.1+cu128" in text and "TRAINMARK_LIBTORCH" in text


def test_the_doctor_names_a_program_that_cannot_start(bundle, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    (copy / "libexec/resnet").unlink()
    environment = {"TRAINMARK_LIBTORCH": str(TORCH)}
    doctor = run(tmp_path, [copy / "bin/trainmark", "doctor", "--device=cpu"], environment)
    assert doctor.returncode == 1 and "libexec/resnet: No such file" in doctor.stdout


def test_a_machine_without_pytorch_is_told_what_it_needs(bundle, tmp_path):
    refusal = run(tmp_path, [bundle / "bin/resnet"], {"PATH": str(tmp_path)})
    assert refusal.returncode == 2
    assert VERSION in refusal.stderr and "cannot start python3" in refusal.stderr


def test_the_check_and_the_peer_run_from_the_bundle(bundle, tmp_path):
    environment = {"PATH": str(WHEEL_PYTHON.parent)}
    check = [bundle / "bin/trainmark", "check", "--device=cpu"]
    speed = ["--speed=resnet", "--only=trainmark,eager", "--", "--batch=2", "--steps=1"]
    # Bazel has run the other tests. These rest on the parts of LibTorch that differ in a wheel.
    only = "--only=accept,tiny.TwoGlooRanks,tiny.Profile,CollectivesTest,dlrm/StepTest,NvjpegTakes"
    for words in [["--out=correctness", "--jobs=2", only], ["--out=speed", *speed]]:
        result = run(tmp_path, [*check, *words], environment)
        assert result.returncode == 0, result.stdout + result.stderr
    items = json.loads((tmp_path / "correctness/report.json").read_text())["items"]
    others = {item["name"]: item["detail"] for item in items if item["verdict"] != "passed"}
    assert others.pop("DeviceDecoderTest.NvjpegTakesOrdinaryFiles") == "needs a GPU"
    assert set(others.values()) == {"--only leaves it out"}
    report = json.loads((tmp_path / "speed/report.json").read_text())
    assert set(report["system"]["libraries"]) == {"CUDA", "cuDNN", "LibTorch", "NCCL", "nvJPEG"}
    assert VERSION in [
        item["figures"].get("version") for item in report["items"] if item["figures"]
    ]


def test_it_is_small_stripped_and_built_for_three_architectures(bundle):
    assert ARCHIVE.stat().st_size < 45 * 2**20
    for licence in ["libnvjpeg-*/LICENSE", "libfreetype6-*/docs/FTL.TXT", "font-ttf-*/LICENSE"]:
        assert list(bundle.glob(f"licenses/{licence}")), licence
    settings = dict(line.split("=") for line in Path(os.environ["SETTINGS"]).read_text().split())
    readelf = Path(settings["compiler"], "bin/readelf")
    for file in [*bundle.glob("bin/*"), *bundle.glob("libexec/*"), *bundle.glob("lib/*")]:
        elf = subprocess.check_output([readelf, "-SVW", file], text=True)
        assert ".symtab" not in elf, file
        # No newer a C library than PyTorch's wheel needs.
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", elf)), default=0) <= 28, file
    cuobjdump = Path(settings["environment"], "bin/cuobjdump")
    for workload, kernel in {
        "dlrm": "SumBags",
        "llama": "RotateHeads",
        "maskrcnn": "PoolRegions",
        "resnet": "Momentum",
        "video": "ModulateTokens",
    }.items():
        program = bundle / "libexec" / workload
        code = subprocess.check_output([cuobjdump, "--list-text", program], text=True)
        found = re.findall(rf"{kernel}.*(sm_\d+)", code)
        assert set(found) == {"sm_80", "sm_90", "sm_100"}
