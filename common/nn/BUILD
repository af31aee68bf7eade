load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "activation_checkpointing",
    srcs = ["activation_checkpointing.cc"],
    hdrs = ["activation_checkpointing.h"],
    visibility = ["//common:above_nn"],
    deps = [
        "//common/device:fast_path",
        "//common/device:precision",
    ],
)

torch_library(
    name = "backbone",
    srcs = [
        "backbone.cc",
        "layers.cc",
    ],
    hdrs = [
        "backbone.h",
        "layers.h",
    ],
    combine = True,
    visibility = ["//common:above_nn"],
    deps = [
        ":backbone_proto",
        ":initialize",
        "//common/base:status",
        "//common/device:fast_path",
        "//common/kernels:activation",
        "//common/kernels/batch_norm",
        "//common/kernels/bias_relu",
        "//common/kernels/convolution",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "backbone_proto",
    src = "backbone.proto",
    visibility = ["//common:above_nn"],
    deps = ["//common/config:key_proto"],
)

torch_library(
    name = "embedding",
    srcs = ["embedding.cc"],
    hdrs = ["embedding.h"],
    visibility = ["//common:above_nn"],
    deps = [
        ":linear",
        "//common/kernels:launch",
    ],
)

torch_library(
    name = "initialize",
    srcs = ["initialize.cc"],
    hdrs = ["initialize.h"],
    visibility = ["//common:above_nn"],
    deps = [
        "//common/base:parallel",
        "//common/base:random",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "linear",
    srcs = ["linear.cc"],
    hdrs = ["linear.h"],
    visibility = ["//common:above_nn"],
    deps = [
        ":module_path",
        "//common/kernels/linear:weight",
    ],
)

torch_library(
    name = "lora",
    srcs = ["lora.cc"],
    hdrs = ["lora.h"],
    visibility = ["//common:above_nn"],
    deps = [
        ":module_path",
        "//common/base:random",
        "//common/kernels/dropout",
    ],
)

torch_test(
    name = "lora_test",
    deps = [
        ":linear",
        ":lora",
        "//common/device:fast_path",
        "//common/kernels/dropout",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "module_path",
    hdrs = ["module_path.h"],
    visibility = ["//common:above_nn"],
    deps = ["//third_party:abseil"],
)
