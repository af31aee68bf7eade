load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    deps = [
        "//common/kernels/cpu:targets",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu",
    deps = [
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:tensor_list",
    ],
)

torch_library(
    name = "momentum",
    srcs = [
        "cpu_launch.cc",
        "cpu_launch.h",
        "gpu_launch.cc",
        "gpu_launch.h",
        "momentum.cc",
        "reference.cc",
    ],
    hdrs = ["momentum.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":gpu",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:launch",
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
