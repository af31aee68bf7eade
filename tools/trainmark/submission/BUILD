load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "submission",
    srcs = [
        "scripts.cc",
        "submission.cc",
        "system_description.cc",
    ],
    hdrs = [
        "scripts.h",
        "submission.h",
        "system_description.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:hardware_json",
        "//common/formats:json",
        "//common/formats:run_files",
        "//third_party:abseil",
        "//tools/trainmark:driver",
        "//tools/trainmark/results",
    ],
)
