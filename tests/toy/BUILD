load("//tools/build:cc.bzl", "torch_binary")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = ["//common/config:key_proto"],
)

torch_binary(
    name = "toy",
    srcs = [
        "fast_paths.cc",
        "fast_paths.h",
        "main.cc",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools/benchmarks:__pkg__",
    ],
    deps = [
        ":config_proto",
        "//common/base:files",
        "//common/device:fast_path",
        "//common/optim:momentum_optimizer",
        "//common/train:program",
        "//common/train:workload",
        "//third_party:abseil",
    ],
)
