load("//tools/build:version.bzl", "VERSION")
load("//tools/bundle:bundle.bzl", "bundle", "repacked_bundle", "unbundled")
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

repacked_bundle(
    name = "wheel",
    out = "trainmark-%s-py3-none-manylinux_2_28_x86_64.whl" % VERSION,
    bundle = ":bundle",
    visibility = ["//tests:__subpackages__"],
)

# At several gigabytes, it is not worth a second copy in the disk cache.
repacked_bundle(
    name = "standalone",
    out = "trainmark-standalone.tar",
    bundle = ":bundle",
    tags = ["no-cache"],
)
