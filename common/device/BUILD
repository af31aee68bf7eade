load("//tools/build:cc.bzl", "gpu_test", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "if_cuda")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "cuda",
    srcs = if_cuda(
        ["cuda.cc"],
        otherwise = ["no_cuda.cc"],
    ),
    hdrs = ["cuda.h"],
    tags = ["cuda"],
    visibility = ["//common:above_device"],
    deps = ["//third_party:abseil"],
)

torch_library(
    name = "device",
    srcs = ["device.cc"],
    hdrs = ["device.h"],
    visibility = ["//common:above_device"],
    deps = [
        ":cuda",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "device_test",
    deps = [
        ":device",
        "//common/testing:status_matchers",
    ],
)

torch_library(
    name = "graph",
    srcs = ["graph.cc"],
    hdrs = ["graph.h"],
    visibility = ["//common:above_device"],
    deps = [
        ":cuda",
        ":tape",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "graph_gpu_test",
    deps = [
        ":graph",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "stopwatch",
    srcs = ["stopwatch.cc"],
    hdrs = ["stopwatch.h"],
    visibility = ["//common:above_device"],
    deps = [":stream"],
)

gpu_test(
    name = "stopwatch_gpu_test",
    deps = [
        ":device",
        ":stopwatch",
        "//common/testing:gpu",
    ],
)

torch_library(
    name = "stream",
    srcs = ["stream.cc"],
    hdrs = ["stream.h"],
    visibility = ["//common:above_device"],
    deps = ["//third_party:abseil"],
)

torch_library(
    name = "tape",
    srcs = ["tape.cc"],
    hdrs = ["tape.h"],
    visibility = ["//common:above_device"],
    deps = ["//third_party:abseil"],
)

torch_test(
    name = "tape_test",
    deps = [
        ":graph",
        ":tape",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "trace",
    srcs = ["trace.cc"],
    hdrs = ["trace.h"],
    visibility = ["//common:above_device"],
    deps = [
        ":cuda",
        ":device",
        "//common/base:files",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)
