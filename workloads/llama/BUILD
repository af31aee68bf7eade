load("//tools/build:cc.bzl", "gpu_test", "torch_library")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")
load("//tools/build:workload.bzl", "workload_program")

package(default_visibility = ["//workloads/llama:__subpackages__"])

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
    name = "llama",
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
    visibility = ["//tests:__pkg__"],
    deps = [
        ":config_proto",
        ":presets",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/kernels/dropout",
        "//common/logging:mllog",
        "//common/lr:schedule",
        "//common/optim:adamw",
        "//common/train:workload",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//workloads/llama/data",
        "//workloads/llama/data:corpus",
        "//workloads/llama/data/text",
        "//workloads/llama/eval",
        "//workloads/llama/model",
        "//workloads/llama/model:shape",
        "//workloads/llama/weights",
    ],
)

gpu_test(
    name = "workload_gpu_test",
    deps = [
        ":workload",
        "//common/train/testing:step_suite",
    ],
)
