load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "adagrad",
    srcs = [
        "adagrad.cc",
        "reference.cc",
    ],
    hdrs = [
        "adagrad.h",
        "rules.h",
    ],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":gpu",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:launch",
    ],
)

gpu_test(
    name = "adagrad_gpu_test",
    deps = [
        ":adagrad",
        "//common/device:fast_path",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    textual_hdrs = ["cpu-inl.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu",
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:tensor_list",
    ],
)
