load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test", "unit_test")

package(default_visibility = ["//workloads/dlrm:__subpackages__"])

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
        ":names",
        ":plan",
        ":shape",
        "//common/checkpoint:state",
        "//common/data:loader",
        "//common/distributed/collectives:communicator",
        "//common/kernels:launch",
        "//common/kernels/linear_relu",
        "//common/nn:initialize",
        "//common/nn:linear",
        "//common/nn:module_path",
        "//common/optim:adagrad",
        "//common/optim:optimizer",
        "//common/parallel:parameter_set",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm/kernels",
    ],
)

torch_test(
    name = "model_test",
    size = "medium",
    oracle = "model_oracle.py",
    deps = [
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
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm/kernels",
    ],
)

cc_library(
    name = "names",
    hdrs = ["names.h"],
    deps = [
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
    ],
)

torch_library(
    name = "placement",
    srcs = ["placement.cc"],
    hdrs = ["placement.h"],
    deps = [
        ":plan",
        ":shape",
        "//common/base:machine",
        "//common/base:parallel",
        "//common/base:status_macros",
        "//common/device:cuda",
        "//common/distributed/collectives:communicator",
        "//common/train:workload",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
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

unit_test(
    name = "plan_test",
    deps = [
        ":plan",
        ":shape",
        "//workloads/dlrm:config_proto",
    ],
)

cc_library(
    name = "shape",
    srcs = ["shape.cc"],
    hdrs = ["shape.h"],
    deps = [
        "//common/base:status",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm/data:row",
    ],
)
