load("//tools/build:cc.bzl", "torch_binary")

package(default_visibility = ["//tests:__subpackages__"])

filegroup(
    name = "helpers",
    srcs = glob(["*.py"]),
)

# What the first release wrote, which every later one must open.
filegroup(
    name = "stored",
    srcs = glob(["stored/**"]),
)

torch_binary(
    name = "imagined_run",
    srcs = ["imagined_run.cc"],
    deps = [
        "//common/base:machine",
        "//common/base:parallel",
        "//common/train/commands",
        "//common/train/hooks",
        "//common/train/run",
        "//common/train/run:target",
        "//third_party:abseil",
        "//workloads/llama:workload",
        "//workloads/resnet:workload",
    ],
)

cc_binary(
    name = "libcuda.so.1",
    testonly = True,
    srcs = ["fake_driver.cc"],
    linkshared = True,
)

cc_binary(
    name = "libnvidia-ml.so.1",
    testonly = True,
    srcs = ["fake_nvml.cc"],
    linkshared = True,
    deps = [
        "//common/health:nvml_api",
        "@trainmark_nvml//:header",
    ],
)

cc_binary(
    name = "no_flock.so",
    testonly = True,
    srcs = ["no_flock.cc"],
    linkshared = True,
)
