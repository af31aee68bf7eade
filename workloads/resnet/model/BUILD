load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//workloads/resnet:__subpackages__"])

torch_library(
    name = "model",
    srcs = ["model.cc"],
    hdrs = ["model.h"],
    deps = [
        "//common/nn:backbone",
        "//common/nn:initialize",
        "//common/nn:linear",
        "//workloads/resnet:config_proto",
    ],
)

torch_test(
    name = "model_test",
    size = "medium",
    oracle = "model_oracle.py",
    deps = [
        ":model",
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/config",
        "//common/device:fast_path",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
        "//workloads/resnet:config_proto",
    ],
)
