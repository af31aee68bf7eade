load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "adagrad",
    srcs = ["adagrad.cc"],
    hdrs = ["adagrad.h"],
    visibility = ["//common:above_optim"],
    deps = [
        ":grouped_optimizer",
        ":step_state",
        "//common/kernels/adagrad",
        "//common/parallel:parameter_set",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "adamw",
    srcs = ["adamw.cc"],
    hdrs = ["adamw.h"],
    visibility = ["//common:above_optim"],
    deps = [
        ":grouped_optimizer",
        ":step_state",
        "//common/kernels/adamw",
        "//common/parallel:parameter_set",
    ],
)

torch_test(
    name = "adamw_test",
    deps = [
        ":adamw",
        ":moving_average",
        ":step_state",
        "//common/parallel:parameter_set",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "grouped_optimizer",
    srcs = ["grouped_optimizer.cc"],
    hdrs = ["grouped_optimizer.h"],
    visibility = ["//common:above_optim"],
    deps = [
        ":optimizer",
        ":parameter_group_proto",
        ":step_state",
        "//common/base:status",
        "//common/checkpoint:state",
        "//common/parallel:gradient_norm",
        "//common/parallel:parameter_set",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)

torch_library(
    name = "loss_scaler",
    srcs = ["loss_scaler.cc"],
    hdrs = ["loss_scaler.h"],
    visibility = ["//common:above_optim"],
    deps = ["//common/checkpoint:state"],
)

torch_test(
    name = "loss_scaler_test",
    deps = [":loss_scaler"],
)

torch_library(
    name = "momentum_optimizer",
    srcs = ["momentum_optimizer.cc"],
    hdrs = ["momentum_optimizer.h"],
    visibility = ["//common:above_optim"],
    deps = [
        ":grouped_optimizer",
        ":momentum_optimizer_proto",
        "//common/kernels/momentum",
        "//common/parallel:parameter_set",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "momentum_optimizer_proto",
    src = "momentum_optimizer.proto",
    visibility = ["//common:above_optim"],
    deps = [
        ":parameter_group_proto",
        "//common/config:key_proto",
    ],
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
    name = "moving_average",
    srcs = ["moving_average.cc"],
    hdrs = ["moving_average.h"],
    visibility = ["//common:above_optim"],
    deps = ["//common/kernels/moving_average"],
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
    name = "parameter_group_proto",
    src = "parameter_group.proto",
    visibility = ["//common:above_optim"],
    deps = ["//common/config:key_proto"],
)

torch_library(
    name = "step_state",
    hdrs = ["step_state.h"],
    visibility = ["//common:above_optim"],
)
