load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "scripts",
    srcs = ["scripts.cc"],
    hdrs = ["scripts.h"],
    deps = [
        "//common/base:status_macros",
        "//common/formats:run_files",
        "//third_party:abseil",
        "//tools/trainmark/results:facts",
        "//tools/trainmark/results:likeness",
        "//tools/trainmark/results:rules",
        "//tools/trainmark/results:score",
        "//tools/trainmark/results:series",
    ],
)

cc_library(
    name = "submission",
    srcs = ["submission.cc"],
    hdrs = ["submission.h"],
    deps = [
        ":scripts",
        ":system_description",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//third_party:abseil",
        "//tools/trainmark/results:facts",
        "//tools/trainmark/results:likeness",
        "//tools/trainmark/results:rules",
        "//tools/trainmark/results:score",
        "//tools/trainmark/results:series",
    ],
)

cc_library(
    name = "system_description",
    srcs = ["system_description.cc"],
    hdrs = ["system_description.h"],
    deps = [
        "//common/base:machine",
        "//common/formats:hardware_json",
        "//common/formats:json",
        "//third_party:abseil",
        "//tools/trainmark:driver",
        "//tools/trainmark/results:facts",
        "//tools/trainmark/results:run",
    ],
)
