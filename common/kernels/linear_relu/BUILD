load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "linear_relu",
    srcs = ["linear_relu.cc"],
    hdrs = ["linear_relu.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/device:fast_path",
        "//common/kernels:gpu_activations",
        "//common/kernels:launch",
        "//common/kernels/gpu:gated_gradient",
        "//common/kernels/linear",
        "//common/kernels/linear:weight",
    ],
)
