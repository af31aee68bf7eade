load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "campaign",
    srcs = [
        "campaign.cc",
        "command.cc",
    ],
    hdrs = [
        "campaign.h",
        "command.h",
    ],
    combine = True,
    deps = [
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:flags",
        "//common/base:process",
        "//common/base:secrets",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/formats:run_files",
        "//common/formats:workload_description",
        "//third_party:abseil",
        "//tools/trainmark:installation",
        "//tools/trainmark:subcommand",
        "//tools/trainmark/results",
    ],
)
