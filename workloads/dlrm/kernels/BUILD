load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//workloads/dlrm:__subpackages__"])

cc_library(
    name = "bags",
    hdrs = ["bags.h"],
)

cc_library(
    name = "cpu_cross",
    srcs = ["cpu_cross.cc"],
    hdrs = ["cpu_cross.h"],
    deps = [
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

cc_library(
    name = "cpu_rows",
    srcs = ["cpu_rows.cc"],
    hdrs = ["cpu_rows.h"],
    deps = [
        "//common/kernels/adagrad:cpu",
        "//common/kernels/cpu:scratch",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)

gpu_test(
    name = "embedding_gpu_test",
    deps = [
        ":bags",
        ":kernels",
        "//common/kernels/adagrad",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

gpu_kernels(
    name = "gpu_cross",
    deps = [
        "//common/kernels/gpu:channels",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

gpu_kernels(
    name = "gpu_rows",
    deps = [
        ":bags",
        "//common/kernels/adagrad:gpu",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
    ],
)

gpu_kernels(
    name = "gpu_sort",
    deps = [
        ":gpu_rows",
        "//common/kernels/gpu:kernel",
    ],
)

gpu_test(
    name = "interaction_gpu_test",
    deps = [
        ":kernels",
        "//common/device:fast_path",
        "//common/testing:fast_path_matchers",
    ],
)

torch_library(
    name = "kernels",
    srcs = [
        "embedding.cc",
        "embedding_cpu.cc",
        "embedding_gpu.cc",
        "embedding_reference.cc",
        "interaction.cc",
        "sorted_uses.cc",
    ],
    hdrs = [
        "embedding.h",
        "interaction.h",
        "sorted_uses.h",
    ],
    combine = True,
    deps = [
        ":bags",
        ":cpu_cross",
        ":cpu_rows",
        ":gpu_cross",
        ":gpu_rows",
        ":gpu_sort",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:gpu_activations",
        "//common/kernels:launch",
        "//common/kernels/adagrad",
        "//common/kernels/linear",
        "//common/kernels/linear:weight",
        "//third_party:abseil",
    ],
)
