load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    deps = [
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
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
    name = "moving_average",
    srcs = [
        "moving_average.cc",
        "reference.cc",
    ],
    hdrs = ["moving_average.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":gpu",
        "//common/device:fast_path",
        "//common/kernels:launch",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "moving_average_gpu_test",
    deps = [
        ":moving_average",
        "//common/device:fast_path",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)
