load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "cpu",
    srcs = ["cpu.cc"],
    hdrs = ["cpu.h"],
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
    visibility = ["//common:above_kernels"],
    deps = [
        ":cpu",
        "//common/device:fast_path",
    ],
)

torch_test(
    name = "gelu_test",
    deps = [
        ":gelu",
        "//common/device:fast_path",
        "//common/testing:instruction_sets",
        "//common/testing:tensor_matchers",
    ],
)
