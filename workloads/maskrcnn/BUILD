load("//tools/build:cc.bzl", "gpu_test", "torch_library", "torch_test")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")
load("//tools/build:workload.bzl", "workload_program")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

presets(
    name = "presets",
    srcs = glob(["presets/*.textproto"]),
)

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = [
        "//common/config:key_proto",
        "//common/nn:backbone_proto",
        "//common/optim:momentum_optimizer_proto",
    ],
)

workload_program(
    name = "maskrcnn",
    srcs = ["main.cc"],
    deps = [
        ":workload",
        "//common/train:program",
    ],
)

torch_test(
    name = "model_test",
    size = "medium",
    oracle = "model_oracle.py",
    deps = [
        ":workload",
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/device:fast_path",
        "//common/device:fast_path_proto",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//common/testing:tensor_matchers",
        "//common/train/run",
        "//workloads/maskrcnn/data:dataset",
        "//workloads/maskrcnn/data:split",
        "//workloads/maskrcnn/eval",
        "//workloads/maskrcnn/model",
    ],
)

torch_library(
    name = "workload",
    srcs = [
        "finetune.cc",
        "mlperf.cc",
        "workload.cc",
    ],
    hdrs = [
        "finetune.h",
        "mlperf.h",
        "workload.h",
    ],
    combine = True,
    deps = [
        ":config_proto",
        ":presets",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/checkpoint:backbone_weights",
        "//common/config",
        "//common/data:cache",
        "//common/formats:json",
        "//common/formats:workload_description",
        "//common/kernels/pixels",
        "//common/logging:journal",
        "//common/nn:backbone",
        "//common/optim:momentum_optimizer",
        "//common/train:workload",
        "//common/train/run:exif_tag",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//workloads/maskrcnn/data:dataset",
        "//workloads/maskrcnn/data:split",
        "//workloads/maskrcnn/eval",
        "//workloads/maskrcnn/kernels",
        "//workloads/maskrcnn/model",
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
