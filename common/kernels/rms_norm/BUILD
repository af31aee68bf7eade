load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    deps = [
        ":passes",
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu",
    deps = [
        ":passes",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

cc_library(
    name = "passes",
    hdrs = ["passes.h"],
)

torch_library(
    name = "rms_norm",
    srcs = [
        "reference.cc",
        "rms_norm.cc",
    ],
    hdrs = ["rms_norm.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":gpu",
        ":passes",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:launch",
        "//common/kernels/linear:weight",
    ],
)

gpu_test(
    name = "rms_norm_gpu_test",
    deps = [
        ":rms_norm",
        "//common/testing:fast_path_matchers",
    ],
)
