load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "adamw",
    srcs = [
        "adamw.cc",
        "reference.cc",
    ],
    hdrs = ["adamw.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":gpu",
        "//common/device:fast_path",
        "//common/kernels:launch",
    ],
)

gpu_test(
    name = "adamw_gpu_test",
    deps = [
        ":adamw",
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
    deps = [
        ":slot",
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu",
    deps = [
        ":slot",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
        "//common/kernels/gpu:tensor_list",
    ],
)

cc_library(
    name = "slot",
    hdrs = ["slot.h"],
)
