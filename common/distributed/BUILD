load("//tools/build:cc.bzl", "gpu_test", "torch_library", "torch_test", "unit_test")
load("//tools/build:cuda.bzl", "if_cuda")

package(default_visibility = ["//visibility:private"])

gpu_test(
    name = "collectives_gpu_test",
    deps = [
        ":communicator",
        ":gradient_reducer",
        ":launch",
        "//common/device",
        "//common/device:graph",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "communicator",
    srcs = ["communicator.cc"],
    hdrs = ["communicator.h"],
    local_defines = ["USE_C10D_GLOO"] + if_cuda(["USE_C10D_NCCL"]),
    tags = ["cuda"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":launch",
        "//common/device:tape",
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
        "//common/device:tape",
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
