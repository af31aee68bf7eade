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
        "//workloads/video/model:codec",
        "//workloads/video/model:diffusion",
        "//workloads/video/model:transformer",
    ],
)

torch_library(
    name = "optimizer",
    srcs = ["optimizer.cc"],
    hdrs = ["optimizer.h"],
    deps = [
        ":config_proto",
        "//common/optim:optimizer",
        "//workloads/video/kernels:adamw",
    ],
)

torch_library(
    name = "predict",
    srcs = ["predict.cc"],
    hdrs = ["predict.h"],
    deps = [
        ":config_proto",
        ":forecaster",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:tensor_file",
        "//common/formats:json",
        "//common/train:output_folder",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/video/data:ffmpeg",
        "//workloads/video/data:prepare",
        "//workloads/video/data:sources",
        "//workloads/video/data:windows",
        "//workloads/video/model:codec",
        "//workloads/video/quality:psnr",
    ],
)

torch_library(
    name = "scorer",
    srcs = ["scorer.cc"],
    hdrs = ["scorer.h"],
    deps = [
        ":forecaster",
        "//common/train:workload",
        "//workloads/video/quality:appraisal",
        "//workloads/video/quality:plan",
    ],
)

torch_library(
    name = "workload",
    srcs = ["workload.cc"],
    hdrs = ["workload.h"],
    deps = [
        ":config_proto",
        ":forecaster",
        ":optimizer",
        ":predict",
        ":presets",
        ":scorer",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/kernels:choice",
        "//common/train:run_proto",
        "//common/train:workload",
        "//workloads/video/data:actions",
        "//workloads/video/data:generated",
        "//workloads/video/data:prepare",
        "//workloads/video/data:sources",
        "//workloads/video/data:split",
        "//workloads/video/data:uses",
        "//workloads/video/data:windows",
        "//workloads/video/model:codec",
        "//workloads/video/model:diffusion",
        "//workloads/video/model:shape",
        "//workloads/video/model:transformer",
        "//workloads/video/quality:plan",
    ],
)

gpu_test(
    name = "workload_gpu_test",
    deps = [
        ":workload",
        "//common/train:step_suite",
    ],
)
