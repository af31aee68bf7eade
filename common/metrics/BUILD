load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "merge",
    srcs = ["merge.cc"],
    hdrs = ["merge.h"],
    visibility = ["//common:above_metrics"],
    deps = [
        "//common/distributed/collectives:communicator",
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
        "//common/distributed/collectives:communicator",
        "//common/distributed/watchdog:roll_call",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "roc_auc",
    srcs = ["roc_auc.cc"],
    hdrs = ["roc_auc.h"],
    visibility = ["//common:above_metrics"],
    deps = [
        "//common/base:status",
        "//common/distributed/collectives:communicator",
        "//common/distributed/watchdog:blame",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "roc_auc_test",
    size = "medium",
    oracle = "roc_auc_oracle.py",
    deps = [
        ":roc_auc",
        "//common/testing:oracle",
        "//common/testing:ranks",
        "//common/testing:status_matchers",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "top_k",
    srcs = ["top_k.cc"],
    hdrs = ["top_k.h"],
    visibility = ["//common:above_metrics"],
    deps = [
        "//common/distributed/collectives:communicator",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "top_k_test",
    deps = [
        ":top_k",
        "//common/distributed/collectives:communicator",
        "//common/testing:ranks",
    ],
)
