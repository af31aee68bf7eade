load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "precision",
    srcs = [
        "loss_scaler.cc",
        "precision.cc",
    ],
    hdrs = [
        "loss_scaler.h",
        "precision.h",
    ],
    combine = True,
    visibility = ["//common:above_optim"],
    deps = [
        ":precision_proto",
        "//common/base:machine",
        "//common/checkpoint:state",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "loss_scaler_test",
    deps = [":precision"],
)

torch_library(
    name = "momentum_optimizer",
    srcs = ["momentum_optimizer.cc"],
    hdrs = ["momentum_optimizer.h"],
    visibility = ["//common:above_optim"],
    deps = [
        ":momentum_optimizer_proto",
        ":optimizer",
        ":step_state",
        "//common/base:status",
        "//common/checkpoint:state",
        "//common/kernels:momentum",
    ],
)

proto_cc_library(
    name = "momentum_optimizer_proto",
    src = "momentum_optimizer.proto",
    visibility = ["//common:above_optim"],
    deps = ["//common/config:key_proto"],
)

torch_test(
    name = "momentum_optimizer_test",
    oracle = "momentum_optimizer_oracle.py",
    deps = [
        ":momentum_optimizer",
        ":momentum_optimizer_proto",
        ":step_state",
        "//common/device:fast_path",
        "//common/lr:schedule",
        "//common/testing:instruction_sets",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "optimizer",
    hdrs = ["optimizer.h"],
    visibility = ["//common:above_optim"],
    deps = [
        ":step_state",
        "//common/checkpoint:state",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "precision_proto",
    src = "precision.proto",
    visibility = ["//common:above_optim"],
)

torch_library(
    name = "step_state",
    hdrs = ["step_state.h"],
    visibility = ["//common:above_optim"],
)
