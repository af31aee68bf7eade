load("//tools/build:cc.bzl", "cc_library")
load("//workloads:all.bzl", "WORKLOADS")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

cc_library(
    name = "installation",
    srcs = [
        "installation.cc",
        "libtorch.cc",
    ],
    hdrs = [
        "installation.h",
        "libtorch.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:flags",
        "//common/base:process",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/formats:workload_description",
        "//third_party:abseil",
    ],
)

cc_binary(
    name = "launcher",
    srcs = ["launcher.cc"],
    visibility = ["//tools:__pkg__"],
    deps = [
        ":installation",
        "//common/base:exceptions",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "subcommand",
    srcs = ["out_folder.cc"],
    hdrs = [
        "out_folder.h",
        "subcommand.h",
    ],
    deps = [
        ":installation",
        "//common/base:files",
        "//common/base:flags",
        "//common/base:status",
        "//third_party:abseil",
    ],
)

# It is testonly because it carries the GPU check's tests.
cc_binary(
    name = "trainmark",
    testonly = True,
    srcs = ["main.cc"],
    data = [
        "//tools/benchmarks:scripts",
        "//tools/probes:gpu_tests",
        "//tools/probes:libraries",
        "@trainmark_sources//:trainmark-source.tar.gz",
    ] + ["//workloads/" + name for name in WORKLOADS] + ["//workloads/%s:description" % name for name in WORKLOADS],
    visibility = ["//visibility:public"],
    deps = [
        ":installation",
        ":subcommand",
        "//common/base:exceptions",
        "//common/base:exit_code",
        "//common/base:flags",
        "//common/base:process",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/base:version",
        "//third_party:abseil",
        "//tools/trainmark/accept",
        "//tools/trainmark/cache",
        "//tools/trainmark/campaign",
        "//tools/trainmark/check",
        "//tools/trainmark/doctor",
        "//tools/trainmark/page",
        "//tools/trainmark/results",
        "//tools/trainmark/submission",
    ],
)
