load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")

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
        ":weight",
        "//common/device:fast_path",
        "//common/device:gradient_place",
        "//common/kernels:gpu_activations",
        "//common/kernels:launch",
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

torch_library(
    name = "weight",
    srcs = ["weight.cc"],
    hdrs = ["weight.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/device:fast_path",
        "//common/device:gradient_place",
    ],
)

gpu_test(
    name = "linear_gpu_test",
    deps = [
        ":linear",
        "//common/device:precision",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)
