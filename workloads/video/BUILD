load("//tools/build:cc.bzl", "gpu_test", "torch_library")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")
load("//tools/build:workload.bzl", "workload_program")

package(default_visibility = ["//workloads/video:__subpackages__"])

exports_files([
    "mllog_rules.yaml",
])

presets(
    name = "presets",
    srcs = glob(["presets/*.textproto"]),
)

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = [
        "//common/config:key_proto",
        "//common/optim:parameter_group_proto",
    ],
)

workload_program(
    name = "video",
    srcs = ["main.cc"],
    deps = [
        ":workload",
        "//common/train:program",
    ],
)

torch_library(
    name = "workload",
    srcs = [
        "mlperf.cc",
        "workload.cc",
    ],
    hdrs = [
        "mlperf.h",
        "workload.h",
    ],
    combine = True,
    deps = [
        ":config_proto",
        ":presets",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:orientation",
        "//common/logging:mllog",
        "//common/lr:schedule",
        "//common/train:workload",
        "//common/train/run:run_proto",
        "//workloads/video/data:actions",
        "//workloads/video/data:clips",
        "//workloads/video/data:sources",
        "//workloads/video/eval",
        "//workloads/video/model",
        "//workloads/video/model:forecaster",
        "//workloads/video/model:shape",
    ],
)

gpu_test(
    name = "workload_gpu_test",
    deps = [
        ":workload",
        "//common/train/testing:step_suite",
    ],
)
