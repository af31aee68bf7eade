load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/base:parallel",
        "//common/kernels/cpu:gemm",
        "//common/kernels/cpu:rounded_product",
        "//common/kernels/cpu:scratch",
    ],
)

torch_library(
    name = "linear",
    srcs = ["linear.cc"],
    hdrs = ["linear.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        "//common/device:fast_path",
        "//common/kernels/cpu:processors",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "linear_test",
    deps = [
        ":linear",
        "//common/device:fast_path",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)
