load("//tools/build:cc.bzl", "cc_library", "fuzzer")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "results",
    srcs = [
        "comparison.cc",
        "facts.cc",
        "history.cc",
        "likeness.cc",
        "log.cc",
        "reference_points.cc",
        "rules.cc",
        "run.cc",
        "score.cc",
        "series.cc",
        "statistics.cc",
    ],
    hdrs = [
        "comparison.h",
        "facts.h",
        "history.h",
        "likeness.h",
        "log.h",
        "reference_points.h",
        "rules.h",
        "run.h",
        "score.h",
        "series.h",
        "statistics.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:secrets",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/formats:run_files",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "log_fuzzer",
    deps = [":results"],
)
