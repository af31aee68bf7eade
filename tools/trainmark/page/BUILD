load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "page",
    srcs = [
        "chart.cc",
        "html.cc",
        "training_report.cc",
    ],
    hdrs = [
        "chart.h",
        "html.h",
        "training_report.h",
    ],
    combine = True,
    deps = [
        "//common/base:status_macros",
        "//third_party:abseil",
        "//tools/trainmark/results",
    ],
)
