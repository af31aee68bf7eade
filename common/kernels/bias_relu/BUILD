load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "bias_relu",
    srcs = [
        "bias_relu.cc",
        "reference.cc",
    ],
    hdrs = ["bias_relu.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":gpu",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:activation",
        "//common/kernels:channels_last",
        "//common/kernels:gpu_activations",
        "//common/kernels:launch",
        "//common/kernels/gpu:gated_gradient",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "bias_relu_gpu_test",
    deps = [
        ":bias_relu",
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
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu",
    deps = [
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)
