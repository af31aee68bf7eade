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
    name = "exchange",
    srcs = ["exchange.cc"],
    hdrs = ["exchange.h"],
    deps = [
        ":plan",
        ":shape",
        "//common/distributed:communicator",
    ],
)

cc_library(
    name = "memory",
    srcs = ["memory.cc"],
    hdrs = ["memory.h"],
    deps = [
        ":plan",
        ":shape",
        "//common/base:status",
        "//common/logging:progress_line",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "mlperf",
    srcs = ["mlperf.cc"],
    hdrs = ["mlperf.h"],
    deps = [
        ":config_proto",
        "//common/config",
        "//common/formats:json",
        "//common/logging:mllog",
        "//common/lr:schedule",
        "//common/train:workload",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "model",
    hdrs = ["model.h"],
    deps = [
        ":config_proto",
        ":network",
        ":plan",
        ":tables",
        "//common/checkpoint:state",
        "//common/data:batch",
        "//common/distributed:communicator",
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

torch_library(
    name = "network",
    srcs = ["network.cc"],
    hdrs = ["network.h"],
    deps = [
        ":config_proto",
        ":names",
        ":shape",
        "//common/kernels:linear",
        "//common/nn:initialize",
        "//common/nn:module_path",
    ],
)

torch_library(
    name = "optimizer",
    srcs = ["optimizer.cc"],
    hdrs = ["optimizer.h"],
    deps = [
        ":config_proto",
        ":tables",
        "//common/optim:optimizer",
        "//workloads/dlrm/kernels:embedding",
        "//workloads/dlrm/kernels:update",
    ],
)

torch_library(
    name = "placement",
    srcs = ["placement.cc"],
    hdrs = ["placement.h"],
    deps = [
        ":config_proto",
        ":memory",
        ":plan",
        ":shape",
        "//common/base:machine",
        "//common/base:status_macros",
        "//common/device:cuda",
        "//common/distributed:agreement",
        "//common/train:run_proto",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/dlrm/kernels:embedding",
    ],
)

cc_library(
    name = "plan",
    srcs = ["plan.cc"],
    hdrs = ["plan.h"],
    deps = [":shape"],
)

torch_library(
    name = "predict",
    srcs = ["predict.cc"],
    hdrs = ["predict.h"],
    deps = [
        ":config_proto",
        ":model",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:dataset",
        "//common/formats:json",
        "//common/optim:precision",
        "//common/train:run_proto",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/dlrm/data:clicks",
        "//workloads/dlrm/data:layout",
        "//workloads/dlrm/data:prepared",
        "//workloads/dlrm/data:text_reader",
    ],
)

torch_library(
    name = "scorer",
    srcs = ["scorer.cc"],
    hdrs = ["scorer.h"],
    deps = [
        ":model",
        ":roc_auc",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/distributed:communicator",
        "//common/train:workload",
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

torch_library(
    name = "tables",
    srcs = ["tables.cc"],
    hdrs = ["tables.h"],
    deps = [
        ":config_proto",
        ":exchange",
        ":names",
        ":plan",
        ":shape",
        ":with_backward",
        "//common/checkpoint:state",
        "//common/distributed:communicator",
        "//common/nn:initialize",
        "//third_party:abseil",
        "//workloads/dlrm/kernels:embedding",
    ],
)

torch_library(
    name = "with_backward",
    srcs = ["with_backward.cc"],
    hdrs = ["with_backward.h"],
    deps = ["//third_party:abseil"],
)

torch_library(
    name = "workload",
    srcs = ["workload.cc"],
    hdrs = ["workload.h"],
    deps = [
        ":config_proto",
        ":mlperf",
        ":model",
        ":optimizer",
        ":placement",
        ":predict",
        ":presets",
        ":scorer",
        ":shape",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/train:run_proto",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/dlrm/data:clicks",
        "//workloads/dlrm/data:criteo",
        "//workloads/dlrm/data:generated_samples",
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
        ":optimizer",
        ":plan",
        ":shape",
        "//common/checkpoint:state",
        "//common/kernels:choice",
        "//common/testing:oracle",
        "//common/testing:ranks",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
        "//workloads/dlrm/kernels:embedding",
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
