load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "merge",
    srcs = ["merge.cc"],
    hdrs = ["merge.h"],
    visibility = ["//common:above_metrics"],
    deps = [
        "//common/distributed:communicator",
        "//common/formats:json",
        "//common/logging:meter",
    ],
)

torch_test(
    name = "merge_test",
    deps = [
        ":merge",
        "//common/testing:ranks",
    ],
)

torch_library(
    name = "overflow_count",
    srcs = ["overflow_count.cc"],
    hdrs = ["overflow_count.h"],
    visibility = ["//common:above_metrics"],
    deps = [
        "//common/distributed:communicator",
        "//common/distributed:roll_call",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "top_k",
    srcs = ["top_k.cc"],
    hdrs = ["top_k.h"],
    visibility = ["//common:above_metrics"],
    deps = [
        "//common/distributed:communicator",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "top_k_test",
    deps = [
        ":top_k",
        "//common/distributed:communicator",
        "//common/testing:ranks",
    ],
)
