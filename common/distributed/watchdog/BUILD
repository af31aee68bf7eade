load("//tools/build:cc.bzl", "cc_library", "torch_library", "unit_test")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "activity",
    srcs = ["activity.cc"],
    hdrs = ["activity.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":roll_call",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "blame",
    srcs = ["blame.cc"],
    hdrs = ["blame.h"],
    visibility = ["//common:above_distributed"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "roll_call",
    srcs = ["roll_call.cc"],
    hdrs = ["roll_call.h"],
    visibility = ["//common:above_distributed"],
    deps = ["//third_party:abseil"],
)

unit_test(
    name = "roll_call_test",
    deps = [":roll_call"],
)

torch_library(
    name = "watchdog",
    srcs = ["watchdog.cc"],
    hdrs = ["watchdog.h"],
    linkopts = ["-lrt"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":activity",
        ":blame",
        ":roll_call",
        "//common/base:exceptions",
        "//common/base:periodic",
        "//common/base:status",
        "//common/base:stop_signals",
        "//common/distributed/launch",
        "//common/distributed/launch:rendezvous",
        "//third_party:abseil",
    ],
)
