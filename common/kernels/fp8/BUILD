load("//tools/build:cc.bzl", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "fp8",
    srcs = [
        "cast.cc",
        "fp8_linear.cc",
        "reference.cc",
    ],
    hdrs = [
        "cast.h",
        "fp8_linear.h",
    ],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":gpu",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/device:gradient_place",
        "//common/device:precision",
        "//common/kernels:launch",
        "//common/kernels/linear",
        "//common/kernels/linear:weight",
    ],
)

gpu_test(
    name = "fp8_gpu_test",
    deps = [
        ":fp8",
        "//common/device:precision",
        "//common/testing:fast_path_matchers",
    ],
)

gpu_kernels(
    name = "gpu",
    deps = [
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)
