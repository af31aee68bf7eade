load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "kernels",
    srcs = [
        "adamw.cc",
        "adaptive_norm.cc",
        "attention.cc",
        "gelu.cc",
    ],
    hdrs = [
        "adamw.h",
        "adaptive_norm.h",
        "attention.h",
        "gelu.h",
    ],
    combine = True,
    deps = [
        ":cpu_adamw",
        ":cpu_adaptive_norm",
        ":cpu_attention",
        ":cpu_gelu",
        ":gpu_adamw",
        ":gpu_adaptive_norm",
        "//common/base:parallel",
        "//common/device:fast_path",
        "//common/kernels:launch",
        "//common/kernels:linear",
        "//common/kernels/cpu:processors",
        "//common/optim:step_state",
        "//workloads/video:config_proto",
    ],
)

gpu_test(
    name = "adamw_gpu_test",
    deps = [
        ":kernels",
        "//common/device:fast_path",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "adamw_rule",
    hdrs = ["adamw_rule.h"],
)

gpu_test(
    name = "adaptive_norm_gpu_test",
    deps = [
        ":kernels",
        "//common/device:fast_path",
        "//common/optim:precision",
        "//common/testing:gpu",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

gpu_test(
    name = "attention_gpu_test",
    deps = [
        ":kernels",
        "//common/device:fast_path",
        "//common/testing:fast_path_matchers",
    ],
)

torch_test(
    name = "attention_test",
    deps = [
        ":kernels",
        "//common/device:fast_path",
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

torch_test(
    name = "gelu_test",
    deps = [
        ":kernels",
        "//common/device:fast_path",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)

gpu_kernels(
    name = "gpu_adamw",
    deps = [
        ":adamw_rule",
        "//common/kernels/gpu:kernel",
        "//common/kernels/gpu:storage",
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
