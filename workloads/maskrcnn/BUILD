load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_binary", "torch_library", "torch_test")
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
    name = "drawing",
    srcs = ["drawing.cc"],
    hdrs = ["drawing.h"],
    deps = [
        ":findings",
        ":lettering",
        "//common/data:image",
        "//third_party:abseil",
        "//workloads/maskrcnn/data:labels",
    ],
)

torch_library(
    name = "findings",
    srcs = ["findings.cc"],
    hdrs = ["findings.h"],
    deps = [
        "//common/base:parallel",
        "//common/data:batch",
        "//common/data:image",
        "//workloads/maskrcnn/coco:mask",
        "//workloads/maskrcnn/kernels:corners",
        "//workloads/maskrcnn/model",
        "//workloads/maskrcnn/model:geometry",
    ],
)

cc_library(
    name = "lettering",
    srcs = ["lettering.cc"],
    hdrs = ["lettering.h"],
    deps = ["//third_party:abseil"],
)

torch_library(
    name = "mlperf",
    srcs = ["mlperf.cc"],
    hdrs = ["mlperf.h"],
    deps = [
        ":config_proto",
        "//common/logging:mllog",
        "//common/lr:schedule",
        "//common/train:workload",
    ],
)

torch_test(
    name = "model_test",
    size = "medium",
    oracle = "model_oracle.py",
    deps = [
        ":findings",
        ":workload",
        "//common/checkpoint:state",
        "//common/checkpoint:stored_state",
        "//common/kernels:choice",
        "//common/kernels:choice_proto",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//common/testing:tensor_matchers",
        "//common/train:arguments",
        "//common/train:resolve",
        "//workloads/maskrcnn/data:dataset",
        "//workloads/maskrcnn/data:generated",
        "//workloads/maskrcnn/model",
    ],
)

torch_library(
    name = "predict",
    srcs = ["predict.cc"],
    hdrs = ["predict.h"],
    deps = [
        ":config_proto",
        ":drawing",
        ":findings",
        "//common/base:files",
        "//common/base:status_macros",
        "//common/data:image_files",
        "//common/data:png",
        "//common/optim:precision",
        "//common/train:output_folder",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/maskrcnn/coco:results",
        "//workloads/maskrcnn/data:batcher",
        "//workloads/maskrcnn/data:labels",
        "//workloads/maskrcnn/model",
    ],
)

torch_library(
    name = "scorer",
    srcs = ["scorer.cc"],
    hdrs = ["scorer.h"],
    deps = [
        ":findings",
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/metrics:overflow_count",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/maskrcnn/coco:evaluation",
        "//workloads/maskrcnn/coco:results",
        "//workloads/maskrcnn/data:labels",
        "//workloads/maskrcnn/data:split",
        "//workloads/maskrcnn/model",
        "//workloads/maskrcnn/model:geometry",
    ],
)

torch_library(
    name = "workload",
    srcs = ["workload.cc"],
    hdrs = ["workload.h"],
    deps = [
        ":config_proto",
        ":mlperf",
        ":predict",
        ":presets",
        ":scorer",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/kernels:choice",
        "//common/kernels:pixels",
        "//common/nn:backbone",
        "//common/optim:momentum_optimizer",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/maskrcnn/coco:evaluation",
        "//workloads/maskrcnn/data:audit",
        "//workloads/maskrcnn/data:dataset",
        "//workloads/maskrcnn/data:generated",
        "//workloads/maskrcnn/data:labels",
        "//workloads/maskrcnn/data:split",
        "//workloads/maskrcnn/kernels:sampling",
        "//workloads/maskrcnn/model",
        "//workloads/maskrcnn/model:weights",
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
