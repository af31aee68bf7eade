load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "chart",
    srcs = ["chart.cc"],
    hdrs = ["chart.h"],
    deps = [
        ":html",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "html",
    srcs = ["html.cc"],
    hdrs = ["html.h"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "training_report",
    srcs = ["training_report.cc"],
    hdrs = ["training_report.h"],
    deps = [
        ":chart",
        ":html",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//tools/trainmark/results:facts",
        "//tools/trainmark/results:history",
        "//tools/trainmark/results:likeness",
        "//tools/trainmark/results:score",
        "//tools/trainmark/results:series",
    ],
)
