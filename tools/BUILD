load("//tools/bundle:bundle.bzl", "bundle", "unbundled")
load("//workloads:all.bzl", "WORKLOADS")

exports_files(["environment"])

# Always a CUDA build, so it is left out of //... and its environment is not installed for nothing.
bundle(
    name = "bundle",
    testonly = True,
    benchmarks = ["//tools/benchmarks:scripts"],
    cli = "//tools/trainmark",
    descriptions = ["//workloads/%s:description" % name for name in WORKLOADS],
    docs = [
        "//:manual",
        "//tools/slurm:train.sbatch",
    ],
    launcher = "//tools/trainmark:launcher",
    probes = [
        "//tools/probes:gpu_tests",
        "//tools/probes:libraries",
    ],
    source = "@trainmark_sources//:trainmark-source.tar.gz",
    tags = ["manual"],
    visibility = ["//tests:__subpackages__"],
    workloads = ["//workloads/" + name for name in WORKLOADS],
)

unbundled(
    name = "unbundled_libraries",
    program = "//tools/probes:libraries",
    tags = ["manual"],
    visibility = ["//tests:__subpackages__"],
)
