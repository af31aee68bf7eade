load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_binary", "torch_library", "torch_test", "unit_test")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

exports_files(["README.md"])

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    visibility = ["//workloads/dlrm:__subpackages__"],
    deps = ["//common/config:key_proto"],
)

torch_binary(
    name = "dlrm",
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
    name = "model",
    srcs = [
        "exchange.cc",
        "network.cc",
        "optimizer.cc",
        "tables.cc",
        "with_backward.cc",
    ],
    hdrs = [
        "exchange.h",
        "model.h",
        "network.h",
        "optimizer.h",
        "tables.h",
        "with_backward.h",
    ],
    combine = True,
    deps = [
        ":config_proto",
        ":names",
        ":plan",
        ":shape",
        "//common/checkpoint:state",
        "//common/data:loader",
        "//common/distributed:communicator",
        "//common/kernels:launch",
        "//common/kernels:linear_relu",
        "//common/nn:initialize",
        "//common/nn:module_path",
        "//common/optim:optimizer",
        "//third_party:abseil",
        "//workloads/dlrm/kernels",
    ],
)

cc_library(
    name = "plan",
    srcs = [
        "memory.cc",
        "plan.cc",
    ],
    hdrs = [
        "memory.h",
        "plan.h",
    ],
    combine = True,
    deps = [
        ":shape",
        "//common/base:status",
        "//common/logging:progress_line",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "workload",
    srcs = [
        "mlperf.cc",
        "placement.cc",
        "predict.cc",
        "scorer.cc",
        "workload.cc",
    ],
    hdrs = [
        "mlperf.h",
        "placement.h",
        "predict.h",
        "scorer.h",
        "workload.h",
    ],
    combine = True,
    deps = [
        ":config_proto",
        ":model",
        ":plan",
        ":presets",
        ":roc_auc",
        ":shape",
        "//common/base:machine",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config",
        "//common/data:loader",
        "//common/device:cuda",
        "//common/distributed:communicator",
        "//common/formats:json",
        "//common/logging:mllog",
        "//common/lr:schedule",
        "//common/optim:precision",
        "//common/train:run_proto",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/dlrm/data:clicks",
        "//workloads/dlrm/data:samples",
        "//workloads/dlrm/kernels",
    ],
)

cc_library(
    name = "names",
    hdrs = ["names.h"],
    deps = [
        ":config_proto",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "shape",
    srcs = ["shape.cc"],
    hdrs = ["shape.h"],
    visibility = ["//workloads/dlrm:__subpackages__"],
    deps = [
        ":config_proto",
        "//common/base:status",
        "//third_party:abseil",
        "//workloads/dlrm/data:row",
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

torch_test(
    name = "model_test",
    size = "medium",
    oracle = "model_oracle.py",
    deps = [
        ":config_proto",
        ":model",
        ":names",
        ":plan",
        ":shape",
        "//common/checkpoint:state",
        "//common/device:fast_path",
        "//common/testing:oracle",
        "//common/testing:ranks",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
        "//workloads/dlrm/kernels",
    ],
)

unit_test(
    name = "plan_test",
    deps = [
        ":config_proto",
        ":plan",
        ":shape",
    ],
)

torch_library(
    name = "roc_auc",
    srcs = ["roc_auc.cc"],
    hdrs = ["roc_auc.h"],
    deps = [
        "//common/base:status",
        "//common/distributed:blame",
        "//common/distributed:communicator",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "roc_auc_test",
    size = "medium",
    oracle = "roc_auc_oracle.py",
    deps = [
        ":roc_auc",
        "//common/testing:oracle",
        "//common/testing:ranks",
        "//common/testing:status_matchers",
        "//third_party:abseil",
    ],
)
