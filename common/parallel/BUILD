load("//tools/build:cc.bzl", "gpu_test", "torch_library", "torch_test")

package(default_visibility = ["//visibility:private"])

gpu_test(
    name = "collectives_gpu_test",
    tags = ["cuda"],
    deps = [
        ":gradient_reducer",
        "//common/device",
        "//common/device:graph",
        "//common/distributed/collectives:communicator",
        "//common/distributed/launch",
        "//common/distributed/launch:rendezvous",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "gradient_reducer",
    srcs = ["gradient_reducer.cc"],
    hdrs = ["gradient_reducer.h"],
    visibility = ["//common:above_parallel"],
    deps = [
        "//common/base:parallel",
        "//common/distributed/collectives:communicator",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "gradient_reducer_test",
    deps = [
        ":gradient_reducer",
        "//common/device:emulation",
        "//common/distributed/collectives:communicator",
        "//common/nn:activation_checkpointing",
        "//common/testing:ranks",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "parameter_set",
    srcs = ["parameter_set.cc"],
    hdrs = ["parameter_set.h"],
    visibility = ["//common:above_parallel"],
)
