load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__pkg__"])

cc_library(
    name = "accept",
    srcs = [
        "baseline.cc",
        "judge.cc",
        "measurements.cc",
        "peers.cc",
        "probes.cc",
        "report.cc",
        "verdict.cc",
    ],
    hdrs = [
        "baseline.h",
        "judge.h",
        "measurements.h",
        "peers.h",
        "probes.h",
        "report.h",
        "verdict.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:machine",
        "//common/base:median",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/distributed:roll_call",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/logging:stragglers",
        "//third_party:abseil",
        "//tools/trainmark:installation",
        "//tools/trainmark/page",
    ],
)
