load("//tools/build:cc.bzl", "torch_library", "torch_test", "unit_test")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "communicator",
    srcs = ["communicator.cc"],
    hdrs = ["communicator.h"],
    local_defines = ["USE_C10D_GLOO"] + select({
        "//third_party:cpu_build": [],
        "//third_party:cuda_build": ["USE_C10D_NCCL"],
    }),
    visibility = ["//common:above_distributed"],
    deps = [
        ":launch",
        "//common/samplers:shard",
        "//third_party:abseil",
        "//third_party/gloo",
    ],
)

torch_test(
    name = "communicator_test",
    deps = [
        ":communicator",
        "//common/base:status",
        "//common/testing:ranks",
        "//common/testing:status_matchers",
    ],
)

torch_library(
    name = "gradient_reducer",
    srcs = ["gradient_reducer.cc"],
    hdrs = ["gradient_reducer.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":communicator",
        "//common/base:parallel",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "gradient_reducer_test",
    deps = [
        ":communicator",
        ":gradient_reducer",
        "//common/testing:ranks",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "launch",
    srcs = ["launch.cc"],
    hdrs = ["launch.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        "//common/base:files",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "launch_test",
    deps = [
        ":launch",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)
