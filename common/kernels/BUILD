load("//tools/build:cc.bzl", "gpu_test", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "if_cuda")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "arena_allocator",
    srcs = ["arena_allocator.cc"],
    hdrs = ["arena_allocator.h"],
    visibility = ["//common:above_kernels"],
    deps = ["//common/base:arena"],
)

torch_library(
    name = "batch_norm",
    srcs = [
        "batch_norm.cc",
        "batch_norm_cpu.cc",
        "batch_norm_cpu.h",
        "batch_norm_gpu.cc",
        "batch_norm_gpu.h",
    ],
    hdrs = ["batch_norm.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice",
        ":launch",
        "//common/kernels/cpu:batch_norm",
        "//common/kernels/gpu:batch_norm",
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:storage",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "batch_norm_gpu_test",
    deps = [
        ":batch_norm",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_test(
    name = "batch_norm_test",
    deps = [
        ":batch_norm",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "bias_relu",
    srcs = ["bias_relu.cc"],
    hdrs = ["bias_relu.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice",
        ":launch",
        "//common/base:parallel",
        "//common/kernels/cpu:bias_relu",
        "//common/kernels/gpu:bias_relu",
        "//common/kernels/gpu:channels",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "bias_relu_gpu_test",
    deps = [
        ":bias_relu",
        ":choice",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "choice",
    srcs = ["choice.cc"],
    hdrs = ["choice.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice_proto",
        "//common/kernels/cpu:amx",
    ],
)

proto_cc_library(
    name = "choice_proto",
    src = "choice.proto",
    visibility = ["//common:above_kernels"],
    deps = ["//common/config:key_proto"],
)

torch_test(
    name = "choice_test",
    deps = [
        ":choice",
        ":choice_proto",
    ],
)

torch_library(
    name = "convolution",
    srcs = ["convolution.cc"],
    hdrs = ["convolution.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice",
        "//common/kernels/cpu:convolution",
        "//common/kernels/cpu:convolution_shape",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "convolution_test",
    deps = [
        ":choice",
        ":convolution",
        "//common/base:machine",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "idle_clock",
    srcs = ["idle_clock.cc"],
    hdrs = ["idle_clock.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":launch",
        "//common/kernels/gpu:clock",
    ],
)

gpu_test(
    name = "idle_clock_gpu_test",
    deps = [
        ":idle_clock",
        "//common/device",
        "//common/testing:gpu",
    ],
)

torch_library(
    name = "launch",
    hdrs = ["launch.h"],
    defines = if_cuda(["TRAINMARK_CUDA"]),
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/device:cuda",
        "//common/device:tape",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "linear",
    srcs = ["linear.cc"],
    hdrs = ["linear.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice",
        "//common/kernels/cpu:linear",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "linear_test",
    deps = [
        ":choice",
        ":linear",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "momentum",
    srcs = [
        "momentum.cc",
        "momentum_cpu.cc",
        "momentum_cpu.h",
        "momentum_gpu.cc",
        "momentum_gpu.h",
    ],
    hdrs = ["momentum.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice",
        ":launch",
        "//common/base:parallel",
        "//common/kernels/cpu:momentum",
        "//common/kernels/gpu:momentum",
        "//common/kernels/gpu:tensor_list",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "momentum_gpu_test",
    deps = [
        ":momentum",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "pixels",
    srcs = ["pixels.cc"],
    hdrs = ["pixels.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice",
        ":launch",
        "//common/base:status",
        "//common/kernels/gpu:pixels",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "pixels_gpu_test",
    deps = [
        ":pixels",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)
