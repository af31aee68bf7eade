load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "convolution",
    srcs = [
        "convolution.cc",
        "reference.cc",
    ],
    hdrs = ["convolution.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":shape",
        "//common/device:fast_path",
        "//common/device:gradient_place",
        "//common/kernels:channels_last",
        "//common/kernels/cpu:processors",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "convolution_test",
    deps = [
        ":convolution",
        "//common/base:machine",
        "//common/device:fast_path",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    deps = [
        ":cpu_patches",
        ":cpu_winograd",
        ":shape",
        "//common/base:parallel",
        "//common/kernels/cpu:gemm",
        "//common/kernels/cpu:round_rows",
        "//common/kernels/cpu:rounded_product",
        "//common/kernels/cpu:scratch",
        "//common/kernels/cpu:weight_gradient",
    ],
)

cc_library(
    name = "cpu_patches",
    srcs = ["cpu_patches.cc"],
    hdrs = ["cpu_patches.h"],
    deps = [":shape"],
)

cc_library(
    name = "cpu_winograd",
    srcs = ["cpu_winograd.cc"],
    hdrs = ["cpu_winograd.h"],
    deps = [
        ":cpu_winograd_transforms",
        ":shape",
        "//common/base:parallel",
        "//common/kernels/cpu:gemm",
        "//common/kernels/cpu:scratch",
        "//common/kernels/cpu:weight_gradient",
    ],
)

cc_library(
    name = "cpu_winograd_matrices",
    hdrs = ["cpu_winograd_matrices.h"],
)

cc_library(
    name = "cpu_winograd_transforms",
    srcs = ["cpu_winograd_transforms.cc"],
    hdrs = ["cpu_winograd_transforms.h"],
    deps = [
        ":cpu_winograd_matrices",
        ":shape",
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

cc_library(
    name = "shape",
    hdrs = ["shape.h"],
    visibility = ["//common/kernels:__subpackages__"],
)
