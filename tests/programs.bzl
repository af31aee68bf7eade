"""Tests of whole programs."""

load("//tools/build:pytest.bzl", "pytest")

# The variable by which conftest.py or a test finds each program or file.
_NEEDS = {
    "DLRM": "//workloads/dlrm",
    "FAKE_DRIVER": "//tests:libcuda.so.1",
    "FAKE_NVML": "//tests:libnvidia-ml.so.1",
    "FFMPEG": "@trainmark_ffmpeg//:ffmpeg",
    "IMAGINED_RUN": "//tests:imagined_run",
    "LLAMA": "//workloads/llama",
    "MASKRCNN": "//workloads/maskrcnn",
    "MPIRUN": "@trainmark_cluster//:mpirun",
    "NO_FLOCK": "//tests:no_flock.so",
    "RCLONE": "@trainmark_cluster//:rclone",
    "RESNET": "//workloads/resnet",
    "SBATCH": "//tools/slurm:train.sbatch",
    "SOURCES": "@trainmark_sources//:trainmark-source.tar.gz",
    "TOY": "//tests/toy",
    "TRAINMARK": "//tools/trainmark",
    "VIDEO": "//workloads/video",
}

def program_test(name, needs, data = [], size = "large", **kwargs):
    """Runs <name>.py with the fixtures and helpers of //tests.

    Args:
      name: of the test and of its file.
      needs: the variables above that it uses, with spaces between.
      data: other files that it reads.
      size: Bazel's test size.
      **kwargs: for pytest. Set `threaded` for a test of threads or of the cores that ranks are
        bound to, and the tag `exclusive-if-local` for one that depends on how ranks keep pace.
    """
    labels = {variable: _NEEDS[variable] for variable in needs.split(" ")}
    pytest(
        name = name,
        size = size,
        data = data + labels.values() + ["//tests:helpers"],
        env = {variable: "$(rootpath %s)" % label for variable, label in labels.items()},
        **kwargs
    )
