load("//tools/build:cc.bzl", "torch_library", "torch_test")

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
    srcs = ["batch_norm.cc"],
    hdrs = ["batch_norm.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice",
        "//common/kernels/cpu:batch_norm",
        "//third_party:abseil",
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
    name = "choice",
    srcs = ["choice.cc"],
    hdrs = ["choice.h"],
    visibility = ["//common:above_kernels"],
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
    name = "momentum",
    srcs = ["momentum.cc"],
    hdrs = ["momentum.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":choice",
        "//common/base:parallel",
        "//common/kernels/cpu:momentum",
        "//third_party:abseil",
    ],
)
