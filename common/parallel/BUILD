load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")
load("//tools/build:proto.bzl", "proto_cc_library")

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
        "//common/device:gradient_place",
        "//common/distributed/collectives:communicator",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "gradient_reducer_test",
    deps = [
        ":gradient_reducer",
        "//common/device:emulation",
        "//common/device:fast_path",
        "//common/distributed/collectives:communicator",
        "//common/kernels/linear",
        "//common/nn:activation_checkpointing",
        "//common/testing:gpu",
        "//common/testing:ranks",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "gradient_norm",
    hdrs = ["gradient_norm.h"],
    visibility = ["//common:above_parallel"],
    deps = ["//common/device:emulation"],
)

cc_library(
    name = "memory_plan",
    srcs = ["memory_plan.cc"],
    hdrs = ["memory_plan.h"],
    visibility = ["//common:above_parallel"],
    deps = [":sharding_proto"],
)

torch_library(
    name = "sharded_weights",
    srcs = [
        "gradient_scatterer.cc",
        "sharded_weights.cc",
        "sharding_groups.cc",
        "weight_gatherer.cc",
    ],
    hdrs = [
        "gradient_scatterer.h",
        "sharded_matrix.h",
        "sharded_weights.h",
        "sharding_groups.h",
        "weight_gatherer.h",
    ],
    combine = True,
    visibility = ["//common:above_parallel"],
    deps = [
        ":parameter_set",
        ":sharding_proto",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/distributed/collectives:communicator",
        "//common/nn:linear",
        "//common/nn:module_path",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "sharded_weights_test",
    deps = [
        ":sharded_weights",
        "//common/device:emulation",
        "//common/nn:activation_checkpointing",
        "//common/nn:initialize",
        "//common/testing:ranks",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "sharding_proto",
    src = "sharding.proto",
    visibility = ["//common:above_parallel"],
)

torch_library(
    name = "parameter_set",
    srcs = ["parameter_set.cc"],
    hdrs = ["parameter_set.h"],
    visibility = ["//common:above_parallel"],
)
