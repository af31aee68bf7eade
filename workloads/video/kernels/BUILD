load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//workloads/video:__subpackages__"])

gpu_test(
    name = "adaptive_norm_gpu_test",
    deps = [
        ":kernels",
        "//common/device:fast_path",
        "//common/device:precision",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "cpu_adaptive_norm",
    srcs = ["cpu_adaptive_norm.cc"],
    hdrs = ["cpu_adaptive_norm.h"],
    deps = [
        ":norm_passes",
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu_adaptive_norm",
    deps = [
        ":norm_passes",
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

torch_library(
    name = "kernels",
    srcs = ["adaptive_norm.cc"],
    hdrs = ["adaptive_norm.h"],
    deps = [
        ":cpu_adaptive_norm",
        ":gpu_adaptive_norm",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:launch",
    ],
)

cc_library(
    name = "norm_passes",
    hdrs = ["norm_passes.h"],
)

gpu_kernels(
    name = "gpu_projection",
    deps = [
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:gated_gradient",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

torch_library(
    name = "projection",
    srcs = ["projection.cc"],
    hdrs = ["projection.h"],
    deps = [
        ":gpu_projection",
        "//common/device:fast_path",
        "//common/kernels:gpu_activations",
        "//common/kernels:launch",
        "//common/kernels/attention",
        "//common/kernels/gelu",
        "//common/nn:linear",
    ],
)

gpu_test(
    name = "projection_gpu_test",
    deps = [
        ":projection",
        "//common/kernels/attention",
        "//common/testing:fast_path_matchers",
    ],
)

cc_library(
    name = "context_pass",
    hdrs = ["context_pass.h"],
)

cc_library(
    name = "cpu_context",
    srcs = ["cpu_context.cc"],
    hdrs = ["cpu_context.h"],
    deps = [
        ":context_pass",
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_kernels(
    name = "gpu_context",
    deps = [
        ":context_pass",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

torch_library(
    name = "context",
    srcs = ["context.cc"],
    hdrs = ["context.h"],
    deps = [
        ":context_pass",
        ":cpu_context",
        ":gpu_context",
        ":norm_passes",
        "//common/device:fast_path",
        "//common/kernels:launch",
    ],
)

gpu_test(
    name = "context_gpu_test",
    deps = [
        ":context",
        "//common/testing:fast_path_matchers",
    ],
)
