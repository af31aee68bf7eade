load("@trainmark//tools/build:cc.bzl", "torch_binary")
load("@trainmark//tools/build:presets.bzl", "presets")
load("@trainmark//tools/build:proto.bzl", "proto_cc_library")

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = [
        "@trainmark//common/config:key_proto",
        "@trainmark//common/optim:momentum_optimizer_proto",
    ],
)

presets(
    name = "presets",
    srcs = ["tiny.textproto"],
)

torch_binary(
    name = "spirals",
    srcs = ["spirals.cc"],
    deps = [
        ":config_proto",
        ":presets",
        "@trainmark//common/base:files",
        "@trainmark//common/base:random",
        "@trainmark//common/base:status_macros",
        "@trainmark//common/data:loader",
        "@trainmark//common/nn:initialize",
        "@trainmark//common/nn:linear",
        "@trainmark//common/optim:momentum_optimizer",
        "@trainmark//common/train:accuracy_evaluator",
        "@trainmark//common/train:program",
        "@trainmark//common/train:workload",
        "@trainmark//third_party:abseil",
    ],
)
