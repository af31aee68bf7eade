load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "check",
    srcs = [
        "command.cc",
        "correctness_items.cc",
        "report.cc",
        "runner.cc",
        "speed_items.cc",
    ],
    hdrs = [
        "command.h",
        "correctness_items.h",
        "item.h",
        "report.h",
        "runner.h",
        "speed_items.h",
    ],
    combine = True,
    deps = [
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
        "//tools/trainmark:installation",
        "//tools/trainmark:subcommand",
        "//tools/trainmark/accept",
        "//tools/trainmark/doctor",
    ],
)
