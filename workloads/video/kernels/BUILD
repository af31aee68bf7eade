load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "adamw",
    srcs = ["adamw.cc"],
    hdrs = ["adamw.h"],
    deps = [
        ":cpu_adamw",
        ":gpu_adamw",
        "//common/kernels:choice",
        "//common/kernels:launch",
        "//common/optim:step_state",
        "//workloads/video:config_proto",
    ],
)

gpu_test(
    name = "adamw_gpu_test",
    deps = [
        ":adamw",
        "//common/kernels:choice",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "adamw_rule",
    hdrs = ["adamw_rule.h"],
)

torch_library(
    name = "adaptive_norm",
    srcs = ["adaptive_norm.cc"],
    hdrs = ["adaptive_norm.h"],
    deps = [
        ":cpu_adaptive_norm",
        ":gpu_adaptive_norm",
        "//common/base:parallel",
        "//common/kernels:choice",
        "//common/kernels:launch",
    ],
)

gpu_test(
    name = "adaptive_norm_gpu_test",
    deps = [
        ":adaptive_norm",
        "//common/kernels:choice",
        "//common/optim:precision",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "attention",
    srcs = ["attention.cc"],
    hdrs = ["attention.h"],
    deps = [
        ":cpu_attention",
        "//common/base:parallel",
        "//common/kernels:choice",
    ],
)

torch_test(
    name = "attention_test",
    deps = [
        ":attention",
        "//common/kernels:choice",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "cpu_adamw",
    srcs = ["cpu_adamw.cc"],
    hdrs = ["cpu_adamw.h"],
    deps = [
        ":adamw_rule",
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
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

cc_library(
    name = "cpu_attention",
    srcs = ["cpu_attention.cc"],
    hdrs = ["cpu_attention.h"],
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
    name = "cpu_gelu",
    srcs = ["cpu_gelu.cc"],
    hdrs = ["cpu_gelu.h"],
    deps = [
        "//common/base:parallel",
        "//common/kernels/cpu:targets",
        "//common/kernels/cpu:vectors_inl",
        "//third_party:highway",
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

torch_library(
    name = "gelu",
    srcs = ["gelu.cc"],
    hdrs = ["gelu.h"],
    deps = [
        ":cpu_gelu",
        "//common/kernels:choice",
    ],
)

torch_test(
    name = "gelu_test",
    deps = [
        ":gelu",
        "//common/kernels:choice",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

gpu_kernels(
    name = "gpu_adamw",
    deps = [
        ":adamw_rule",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:tensor_list",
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

cc_library(
    name = "norm_passes",
    hdrs = ["norm_passes.h"],
)
