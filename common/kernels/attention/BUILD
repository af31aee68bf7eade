load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "attention",
    srcs = [
        "attention.cc",
        "reference.cc",
    ],
    hdrs = ["attention.h"],
    combine = True,
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels/cpu:processors",
    ],
)

gpu_test(
    name = "attention_gpu_test",
    deps = [
        ":attention",
        "//common/device:fast_path",
        "//common/testing:fast_path_matchers",
    ],
)

torch_test(
    name = "attention_test",
    deps = [
        ":attention",
        "//common/device:fast_path",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
    deps = [
        ":cpu_block_products",
        ":cpu_softmax",
        "//common/base:parallel",
        "//common/kernels/cpu:round_rows",
        "//common/kernels/cpu:scratch",
    ],
)

cc_library(
    name = "cpu_block_products",
    srcs = ["cpu_block_products.cc"],
    hdrs = ["cpu_block_products.h"],
    deps = [
        "//common/base:parallel",
        "//common/kernels/cpu:gemm",
        "//common/kernels/cpu:round_rows",
    ],
)

cc_library(
    name = "cpu_softmax",
    srcs = ["cpu_softmax.cc"],
    hdrs = ["cpu_softmax.h"],
    deps = [
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
    ],
)
