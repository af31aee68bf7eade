load("//tools/build:cc.bzl", "gpu_test", "torch_binary", "torch_library", "torch_test")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

exports_files(["README.md"])

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    visibility = ["//workloads/maskrcnn:__subpackages__"],
    deps = [
        "//common/config:key_proto",
        "//common/nn:backbone_proto",
        "//common/optim:momentum_optimizer_proto",
    ],
)

torch_binary(
    name = "maskrcnn",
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
    name = "workload",
    srcs = [
        "drawing.cc",
        "findings.cc",
        "lettering.cc",
        "mlperf.cc",
        "predict.cc",
        "scorer.cc",
        "workload.cc",
    ],
    hdrs = [
        "drawing.h",
        "findings.h",
        "lettering.h",
        "mlperf.h",
        "predict.h",
        "scorer.h",
        "workload.h",
    ],
    combine = True,
    deps = [
        ":config_proto",
        ":presets",
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:cache",
        "//common/data:image",
        "//common/data:image_check",
        "//common/data:image_files",
        "//common/data:loader",
        "//common/data:png",
        "//common/formats:run_files",
        "//common/kernels:pixels",
        "//common/logging:mllog",
        "//common/lr:schedule",
        "//common/metrics:overflow_count",
        "//common/nn:backbone",
        "//common/optim:momentum_optimizer",
        "//common/optim:precision",
        "//common/train:exif_tag",
        "//common/train:run",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/maskrcnn/coco",
        "//workloads/maskrcnn/data:dataset",
        "//workloads/maskrcnn/data:split",
        "//workloads/maskrcnn/kernels",
        "//workloads/maskrcnn/kernels:corners",
        "//workloads/maskrcnn/model",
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
        "//common/train:arguments",
        "//common/train:run",
        "//workloads/maskrcnn/data:dataset",
        "//workloads/maskrcnn/data:split",
        "//workloads/maskrcnn/model",
    ],
)

gpu_test(
    name = "workload_gpu_test",
    size = "medium",
    deps = [
        ":workload",
        "//common/train:step_suite",
    ],
)
