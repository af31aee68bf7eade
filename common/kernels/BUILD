load("//tools/build:cc.bzl", "gpu_test", "torch_library", "torch_test")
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

# The operators of convolutional networks.
torch_library(
    name = "layers",
    srcs = [
        "batch_norm.cc",
        "batch_norm_cpu.cc",
        "batch_norm_cpu.h",
        "batch_norm_gpu.cc",
        "batch_norm_gpu.h",
        "bias_relu.cc",
        "convolution.cc",
    ],
    hdrs = [
        "batch_norm.h",
        "bias_relu.h",
        "channels_last.h",
        "convolution.h",
    ],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":activation",
        ":gpu_activations",
        ":launch",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels/cpu:batch_norm",
        "//common/kernels/cpu:bias_relu",
        "//common/kernels/cpu:convolution",
        "//common/kernels/cpu:convolution_shape",
        "//common/kernels/cpu:processors",
        "//common/kernels/gpu:batch_norm",
        "//common/kernels/gpu:bias_relu",
        "//common/kernels/gpu:gated_gradient",
        "//common/kernels/gpu:pooled_norm",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "batch_norm_gpu_test",
    deps = [
        ":layers",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_test(
    name = "batch_norm_test",
    deps = [
        ":layers",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

gpu_test(
    name = "bias_relu_gpu_test",
    deps = [
        ":layers",
        "//common/device:fast_path",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

torch_test(
    name = "convolution_test",
    deps = [
        ":layers",
        "//common/base:machine",
        "//common/device:fast_path",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

gpu_test(
    name = "fused_blocks_gpu_test",
    deps = [
        ":layers",
        ":linear_relu",
        "//common/device:fast_path",
        "//common/testing:fast_path_matchers",
    ],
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
    name = "idle_clock",
    srcs = ["idle_clock.cc"],
    hdrs = ["idle_clock.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":launch",
        "//common/kernels/gpu:clock",
    ],
)

gpu_test(
    name = "idle_clock_gpu_test",
    deps = [
        ":idle_clock",
        "//common/device",
        "//common/testing:gpu",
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
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "linear",
    srcs = ["linear.cc"],
    hdrs = ["linear.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/device:fast_path",
        "//common/kernels/cpu:linear",
        "//common/kernels/cpu:processors",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "linear_relu",
    srcs = ["linear_relu.cc"],
    hdrs = ["linear_relu.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":gpu_activations",
        ":launch",
        ":linear",
        "//common/device:fast_path",
        "//common/kernels/gpu:gated_gradient",
    ],
)

torch_test(
    name = "linear_test",
    deps = [
        ":linear",
        "//common/device:fast_path",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "momentum",
    srcs = [
        "momentum.cc",
        "momentum_cpu.cc",
        "momentum_cpu.h",
        "momentum_gpu.cc",
        "momentum_gpu.h",
    ],
    hdrs = ["momentum.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":launch",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels/cpu:momentum",
        "//common/kernels/gpu:momentum",
        "//common/kernels/gpu:tensor_list",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "momentum_gpu_test",
    deps = [
        ":momentum",
        "//common/testing:gpu",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "pixels",
    srcs = ["pixels.cc"],
    hdrs = ["pixels.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":launch",
        "//common/base:status",
        "//common/device:fast_path",
        "//common/kernels/gpu:pixels",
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
