load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__pkg__"])

cc_library(
    name = "baseline",
    srcs = ["baseline.cc"],
    hdrs = ["baseline.h"],
    deps = [
        ":measurements",
        ":verdict",
        "//common/distributed:roll_call",
        "//common/logging:stragglers",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "judge",
    srcs = ["judge.cc"],
    hdrs = ["judge.h"],
    deps = [
        ":baseline",
        ":measurements",
        ":peers",
        ":verdict",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "measurements",
    srcs = ["measurements.cc"],
    hdrs = ["measurements.h"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/logging:stragglers",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "peers",
    srcs = ["peers.cc"],
    hdrs = ["peers.h"],
    deps = [
        ":verdict",
        "//common/base:median",
        "//common/distributed:roll_call",
        "//common/logging:stragglers",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "probes",
    srcs = ["probes.cc"],
    hdrs = ["probes.h"],
    deps = [
        ":measurements",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/formats:json_parser",
        "//third_party:abseil",
        "//tools/trainmark:installation",
    ],
)

cc_library(
    name = "report",
    srcs = ["report.cc"],
    hdrs = ["report.h"],
    deps = [
        ":measurements",
        ":verdict",
        "//common/formats:json",
        "//third_party:abseil",
        "//tools/trainmark/page:chart",
        "//tools/trainmark/page:html",
    ],
)

cc_library(
    name = "verdict",
    srcs = ["verdict.cc"],
    hdrs = ["verdict.h"],
    deps = [
        ":measurements",
        "//third_party:abseil",
    ],
)
