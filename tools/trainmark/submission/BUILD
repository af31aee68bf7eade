load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "submission",
    srcs = [
        "command.cc",
        "scripts.cc",
        "submission.cc",
        "system_description.cc",
    ],
    hdrs = [
        "command.h",
        "scripts.h",
        "submission.h",
        "system_description.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:flags",
        "//common/base:hardware",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:hardware_json",
        "//common/formats:json",
        "//common/formats:run_files",
        "//common/formats:workload_description",
        "//third_party:abseil",
        "//tools/trainmark:installation",
        "//tools/trainmark:subcommand",
        "//tools/trainmark/doctor:driver",
        "//tools/trainmark/results",
    ],
)
