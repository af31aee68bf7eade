load("//tools/build:cc.bzl", "cc_library", "fuzzer")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

fuzzer(
    name = "log_fuzzer",
    deps = [
        ":results",
        "//common/formats:workload_description",
    ],
)

cc_library(
    name = "results",
    srcs = [
        "command.cc",
        "comparability.cc",
        "comparison.cc",
        "facts.cc",
        "history.cc",
        "log.cc",
        "reference_points.cc",
        "rules.cc",
        "run.cc",
        "score.cc",
        "series.cc",
        "statistics.cc",
        "timing.cc",
    ],
    hdrs = [
        "command.h",
        "comparability.h",
        "comparison.h",
        "facts.h",
        "history.h",
        "log.h",
        "reference_points.h",
        "rules.h",
        "run.h",
        "score.h",
        "series.h",
        "statistics.h",
        "timing.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:flags",
        "//common/base:mapped_file",
        "//common/base:secrets",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/formats:run_files",
        "//common/formats:workload_description",
        "//third_party:abseil",
        "//tools/trainmark:installation",
        "//tools/trainmark:subcommand",
    ],
)
