load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    deps = [
        ":pass",
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu",
    deps = [
        ":pass",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

cc_library(
    name = "pass",
    hdrs = ["pass.h"],
)

torch_library(
    name = "cross_entropy",
    srcs = [
        "cross_entropy.cc",
        "reference.cc",
    ],
    hdrs = ["cross_entropy.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":gpu",
        ":pass",
        "//common/device:fast_path",
        "//common/device:gradient_place",
        "//common/kernels:launch",
        "//common/kernels/linear",
    ],
)

gpu_test(
    name = "cross_entropy_gpu_test",
    deps = [
        ":cross_entropy",
        "//common/testing:fast_path_matchers",
    ],
)
