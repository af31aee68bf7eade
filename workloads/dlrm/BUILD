load("//tools/build:cc.bzl", "gpu_test", "torch_library")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")
load("//tools/build:workload.bzl", "workload_program")

package(default_visibility = ["//workloads/dlrm:__subpackages__"])

presets(
    name = "presets",
    srcs = glob(["presets/*.textproto"]),
)

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = ["//common/config:key_proto"],
)

workload_program(
    name = "dlrm",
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
        "//common/formats:json",
        "//common/formats:workload_description",
        "//common/train:workload",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//workloads/dlrm/data:clicks",
        "//workloads/dlrm/data:samples",
        "//workloads/dlrm/eval",
        "//workloads/dlrm/model",
        "//workloads/dlrm/model:placement",
        "//workloads/dlrm/model:shape",
    ],
)

gpu_test(
    name = "workload_gpu_test",
    size = "medium",
    deps = [
        ":workload",
        "//common/train/testing:step_suite",
    ],
)
