load("//tools/build:cc.bzl", "cc_library")
load("//tools/build:cuda.bzl", "gpu_kernels")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "channels",
    hdrs = ["channels.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":kernel",
        ":storage",
    ],
)

cc_library(
    name = "entry",
    textual_hdrs = ["entry.cuh"],
    visibility = ["//common:above_kernels"],
    deps = [":kernel"],
)

gpu_kernels(
    name = "gated_gradient",
    visibility = ["//common:above_kernels"],
    deps = [
        ":channels",
        ":kernel",
        ":storage",
    ],
)

cc_library(
    name = "kernel",
    hdrs = ["kernel.h"],
    visibility = ["//common:above_kernels"],
)

cc_library(
    name = "storage",
    hdrs = ["storage.h"],
    visibility = ["//common:above_kernels"],
    deps = [":kernel"],
)

cc_library(
    name = "tensor_list",
    hdrs = ["tensor_list.h"],
    visibility = ["//common:above_kernels"],
    deps = [":kernel"],
)
