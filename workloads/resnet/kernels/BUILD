load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//workloads/resnet:__subpackages__"])

gpu_kernels(
    name = "gpu_resize",
    deps = ["//common/kernels/gpu:kernel"],
)
