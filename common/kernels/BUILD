load("//tools/build:cc.bzl", "torch_library")
load("//tools/build:cuda.bzl", "if_cuda")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "activation",
    hdrs = ["activation.h"],
    visibility = ["//common:above_kernels"],
)

torch_library(
    name = "arena_allocator",
    srcs = ["arena_allocator.cc"],
    hdrs = ["arena_allocator.h"],
    visibility = ["//common:above_kernels"],
    deps = ["//common/base:arena"],
)

torch_library(
    name = "channels_last",
    hdrs = ["channels_last.h"],
    visibility = ["//common:above_kernels"],
)

torch_library(
    name = "gpu_activations",
    hdrs = ["gpu_activations.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":launch",
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:gated_gradient",
    ],
)

torch_library(
    name = "launch",
    hdrs = ["launch.h"],
    defines = if_cuda(["TRAINMARK_CUDA"]),
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/device:cuda",
        "//common/device:emulation",
        "//common/device:fast_path",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
        "//third_party:abseil",
    ],
)
