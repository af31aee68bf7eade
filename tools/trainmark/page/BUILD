load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "page",
    srcs = [
        "chart.cc",
        "command.cc",
        "html.cc",
        "pair_map.cc",
        "training_report.cc",
    ],
    hdrs = [
        "chart.h",
        "command.h",
        "html.h",
        "pair_map.h",
        "training_report.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:flags",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:version",
        "//common/formats:json",
        "//third_party:abseil",
        "//tools/trainmark:installation",
        "//tools/trainmark:subcommand",
        "//tools/trainmark/results",
    ],
)
