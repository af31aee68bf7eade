load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "probe",
    srcs = [
        "drill.cc",
        "probe.cc",
    ],
    hdrs = [
        "drill.h",
        "probe.h",
    ],
    combine = True,
    visibility = ["//common:above_probe"],
    deps = [
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/data:loader",
        "//common/device",
        "//common/distributed/collectives:communicator",
        "//common/logging:stragglers",
        "//common/samplers:sampler",
        "//common/train:workload",
        "//common/train/loop",
        "//common/train/run",
        "//common/train/run:run_proto",
        "//third_party:abseil",
    ],
)
