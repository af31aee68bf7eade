load("//tools/build:cc.bzl", "torch_library")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "backbone",
    srcs = ["backbone.cc"],
    hdrs = ["backbone.h"],
    visibility = ["//common:above_nn"],
    deps = [
        ":backbone_proto",
        ":initialize",
        ":layers",
        "//common/base:status",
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
    name = "layers",
    srcs = ["layers.cc"],
    hdrs = ["layers.h"],
    deps = [
        "//common/kernels:batch_norm",
        "//common/kernels:bias_relu",
        "//common/kernels:convolution",
    ],
)

torch_library(
    name = "module_path",
    hdrs = ["module_path.h"],
    visibility = ["//common:above_nn"],
    deps = ["//third_party:abseil"],
)
