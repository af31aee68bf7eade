load("//tools/build:cc.bzl", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

gpu_kernels(
    name = "gpu",
    deps = ["//common/kernels/gpu:kernel"],
)

torch_library(
    name = "idle_clock",
    srcs = ["idle_clock.cc"],
    hdrs = ["idle_clock.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":gpu",
        "//common/kernels:launch",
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
