load("//tools/build:cc.bzl", "cc_library", "fuzzer")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "comparison",
    srcs = ["comparison.cc"],
    hdrs = ["comparison.h"],
    deps = [
        ":facts",
        ":history",
        ":likeness",
        ":series",
        ":statistics",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "facts",
    srcs = ["facts.cc"],
    hdrs = ["facts.h"],
    deps = [
        ":run",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "history",
    srcs = ["history.cc"],
    hdrs = ["history.h"],
    deps = [
        ":facts",
        ":run",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json_parser",
        "//common/formats:run_files",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "likeness",
    srcs = ["likeness.cc"],
    hdrs = ["likeness.h"],
    deps = [
        ":facts",
        ":series",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "log",
    srcs = ["log.cc"],
    hdrs = ["log.h"],
    deps = [
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "rules",
    srcs = ["rules.cc"],
    hdrs = ["rules.h"],
    deps = [
        ":log",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "run",
    srcs = ["run.cc"],
    hdrs = ["run.h"],
    deps = [
        ":log",
        ":rules",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/formats:run_files",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "score",
    srcs = ["score.cc"],
    hdrs = ["score.h"],
    deps = [
        ":facts",
        ":rules",
        ":series",
        ":statistics",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "series",
    srcs = ["series.cc"],
    hdrs = ["series.h"],
    deps = [
        ":run",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:run_files",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "statistics",
    srcs = ["statistics.cc"],
    hdrs = ["statistics.h"],
)

fuzzer(
    name = "log_fuzzer",
    deps = [
        ":log",
        ":rules",
    ],
)
