load("//tools/build:cc.bzl", "cc_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

gpu_kernels(
    name = "batch_norm",
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":channels",
        ":gated_gradient",
        ":kernel",
        ":storage",
    ],
)

gpu_kernels(
    name = "bias_relu",
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":channels",
        ":kernel",
        ":storage",
    ],
)

cc_library(
    name = "channels",
    hdrs = ["channels.h"],
    visibility = [
        "//common:above_kernels",
        "//common/kernels:__pkg__",
    ],
    deps = [
        ":kernel",
        ":storage",
    ],
)

gpu_kernels(
    name = "clock",
    visibility = ["//common/kernels:__pkg__"],
    deps = [":kernel"],
)

cc_library(
    name = "entry",
    textual_hdrs = ["entry.cuh"],
    visibility = [
        "//common:above_kernels",
        "//common/kernels:__pkg__",
    ],
)

gpu_kernels(
    name = "gated_gradient",
    visibility = [
        "//common:above_kernels",
        "//common/kernels:__pkg__",
    ],
    deps = [
        ":channels",
        ":kernel",
        ":storage",
    ],
)

cc_library(
    name = "kernel",
    hdrs = ["kernel.h"],
    visibility = [
        "//common:above_kernels",
        "//common/kernels:__pkg__",
    ],
)

gpu_kernels(
    name = "momentum",
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":kernel",
        ":tensor_list",
    ],
)

gpu_kernels(
    name = "pixels",
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":kernel",
        ":storage",
    ],
)

gpu_kernels(
    name = "pooled_norm",
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":batch_norm",
        ":channels",
        ":gated_gradient",
        ":kernel",
        ":storage",
    ],
)

cc_library(
    name = "storage",
    hdrs = ["storage.h"],
    visibility = [
        "//common:above_kernels",
        "//common/kernels:__pkg__",
    ],
    deps = [":kernel"],
)

cc_library(
    name = "tensor_list",
    hdrs = ["tensor_list.h"],
    visibility = [
        "//common:above_kernels",
        "//common/kernels:__pkg__",
    ],
    deps = [":kernel"],
)
