load("//tools/build:cc.bzl", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

gpu_kernels(
    name = "gpu",
    deps = [
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

torch_library(
    name = "pixels",
    srcs = [
        "pixels.cc",
        "reference.cc",
    ],
    hdrs = ["pixels.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":gpu",
        "//common/base:status",
        "//common/device:fast_path",
        "//common/kernels:launch",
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
