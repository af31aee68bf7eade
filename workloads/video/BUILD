load("//tools/build:cc.bzl", "gpu_test", "torch_binary", "torch_library")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//workloads/video:__subpackages__"])

exports_files([
    "README.md",
    "mllog_rules.yaml",
])

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = ["//common/config:key_proto"],
)

torch_binary(
    name = "video",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":workload",
        "//common/train:program",
    ],
)

presets(
    name = "presets",
    srcs = glob(["presets/*.textproto"]),
)

torch_library(
    name = "forecaster",
    srcs = ["forecaster.cc"],
    hdrs = ["forecaster.h"],
    deps = [
        "//common/base:parallel",
        "//common/base:random",
        "//workloads/video/data:actions",
        "//workloads/video/data:noise",
        "//workloads/video/model",
    ],
)

torch_library(
    name = "workload",
    srcs = [
        "optimizer.cc",
        "predict.cc",
        "scorer.cc",
        "workload.cc",
    ],
    hdrs = [
        "optimizer.h",
        "predict.h",
        "scorer.h",
        "workload.h",
    ],
    combine = True,
    deps = [
        ":config_proto",
        ":forecaster",
        ":presets",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:tensor_file",
        "//common/data:orientation",
        "//common/device:fast_path",
        "//common/formats:json",
        "//common/optim:optimizer",
        "//common/optim:precision",
        "//common/train:run",
        "//common/train:run_proto",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/video/data:actions",
        "//workloads/video/data:clips",
        "//workloads/video/data:sources",
        "//workloads/video/kernels",
        "//workloads/video/model",
        "//workloads/video/model:shape",
        "//workloads/video/quality",
        "//workloads/video/quality:psnr",
    ],
)

gpu_test(
    name = "workload_gpu_test",
    deps = [
        ":workload",
        "//common/train:step_suite",
    ],
)
