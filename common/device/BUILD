load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "if_cuda")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "cost",
    hdrs = ["cost.h"],
    visibility = ["//common:above_device"],
)

torch_test(
    name = "cost_meter_test",
    deps = [
        ":emulation",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "cuda",
    srcs = if_cuda(
        ["cuda.cc"],
        otherwise = ["no_cuda.cc"],
    ),
    hdrs = ["cuda.h"],
    tags = ["cuda"],
    visibility = ["//common:above_device"],
    deps = [
        "//common/base:files",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "device",
    srcs = [
        "device.cc",
        "stopwatch.cc",
        "stream.cc",
        "trace.cc",
    ],
    hdrs = [
        "device.h",
        "stopwatch.h",
        "stream.h",
        "trace.h",
    ],
    combine = True,
    visibility = ["//common:above_device"],
    deps = [
        ":cuda",
        "//common/base:files",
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
        ":precision",
        "//common/testing:status_matchers",
    ],
)

# What lets a CPU act as a GPU, and watches it.
torch_library(
    name = "emulation",
    srcs = [
        "cost_meter.cc",
        "interceptor.cc",
        "op_recording.cc",
        "operator_traffic.cc",
        "operator_traffic.h",
        "products.cc",
        "products.h",
        "stand_in.cc",
    ],
    hdrs = [
        "cost_meter.h",
        "direct_call.h",
        "interceptor.h",
        "op_recording.h",
        "stand_in.h",
    ],
    combine = True,
    visibility = ["//common:above_device"],
    deps = [
        ":cost",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "fast_path",
    srcs = ["fast_path.cc"],
    hdrs = ["fast_path.h"],
    visibility = ["//common:above_device"],
    deps = [
        ":fast_path_proto",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "fast_path_proto",
    src = "fast_path.proto",
    visibility = ["//common:above_device"],
    deps = ["//common/config:key_proto"],
)

torch_test(
    name = "fast_path_test",
    deps = [":fast_path"],
)

torch_library(
    name = "graph",
    srcs = ["graph.cc"],
    hdrs = ["graph.h"],
    visibility = ["//common:above_device"],
    deps = [
        ":cuda",
        ":emulation",
        ":fast_path",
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

torch_test(
    name = "op_recording_test",
    deps = [
        ":emulation",
        ":graph",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "precision",
    srcs = ["precision.cc"],
    hdrs = ["precision.h"],
    visibility = ["//common:above_device"],
    deps = [
        ":cuda",
        ":precision_proto",
        "//common/base:machine",
        "//common/base:status",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "precision_proto",
    src = "precision.proto",
    visibility = ["//common:above_device"],
)

gpu_test(
    name = "stopwatch_gpu_test",
    deps = [
        ":device",
        "//common/testing:gpu",
    ],
)

torch_library(
    name = "gradient_place",
    hdrs = ["gradient_place.h"],
    visibility = ["//common:above_device"],
)
