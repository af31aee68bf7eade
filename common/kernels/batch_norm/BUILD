load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "batch_norm",
    srcs = [
        "batch_norm.cc",
        "cpu_autograd.cc",
        "cpu_autograd.h",
        "gpu_autograd.cc",
        "gpu_autograd.h",
        "reference.cc",
    ],
    hdrs = ["batch_norm.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        ":gpu",
        ":gpu_pool",
        "//common/device:fast_path",
        "//common/kernels:activation",
        "//common/kernels:channels_last",
        "//common/kernels:gpu_activations",
        "//common/kernels:launch",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "batch_norm_gpu_test",
    deps = [
        ":batch_norm",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_test(
    name = "batch_norm_test",
    deps = [
        ":batch_norm",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    deps = [
        "//common/base:parallel",
        "//common/kernels/cpu:scratch",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_test(
    name = "fused_blocks_gpu_test",
    deps = [
        ":batch_norm",
        "//common/device:fast_path",
        "//common/kernels/bias_relu",
        "//common/kernels/linear_relu",
        "//common/testing:fast_path_matchers",
    ],
)

gpu_kernels(
    name = "gpu",
    deps = [
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:gated_gradient",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

gpu_kernels(
    name = "gpu_pool",
    deps = [
        ":gpu",
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:gated_gradient",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)
