load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "cache",
    srcs = [
        "command.cc",
        "contents.cc",
    ],
    hdrs = [
        "command.h",
        "contents.h",
    ],
    combine = True,
    deps = [
        "//common/base:cache_folder",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/logging:progress_line",
        "//third_party:abseil",
        "//tools/trainmark:subcommand",
    ],
)
