load("//tools/build:cc.bzl", "cc_library", "unit_test")
load("//workloads:all.bzl", "WORKLOADS")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "campaign",
    srcs = ["campaign.cc"],
    hdrs = ["campaign.h"],
    deps = [
        ":installation",
        "//common/base:files",
        "//common/base:process",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/formats:json",
        "//common/formats:run_files",
        "//common/train:arguments",
        "//third_party:abseil",
        "//tools/trainmark/results:likeness",
        "//tools/trainmark/results:rules",
        "//tools/trainmark/results:series",
    ],
)

cc_library(
    name = "check_item",
    hdrs = ["check_item.h"],
    deps = [
        "//common/base:files",
        "//common/base:process",
        "//common/formats:json",
    ],
)

cc_library(
    name = "check_report",
    srcs = ["check_report.cc"],
    hdrs = ["check_report.h"],
    deps = [
        ":check_item",
        ":check_runner",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "check_runner",
    srcs = ["check_runner.cc"],
    hdrs = ["check_runner.h"],
    deps = [
        ":check_item",
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:process",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "commands",
    srcs = [
        "accept_command.cc",
        "check_command.cc",
        "doctor_command.cc",
        "results_commands.cc",
    ],
    hdrs = ["commands.h"],
    deps = [
        ":campaign",
        ":check_item",
        ":check_report",
        ":check_runner",
        ":correctness_items",
        ":diagnosis",
        ":driver",
        ":flags",
        ":installation",
        ":out_folder",
        ":speed_items",
        ":system",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/distributed:discovery",
        "//common/formats:json",
        "//common/train:arguments",
        "//third_party:abseil",
        "//tools/trainmark/accept:judge",
        "//tools/trainmark/accept:measurements",
        "//tools/trainmark/accept:probes",
        "//tools/trainmark/accept:report",
        "//tools/trainmark/accept:verdict",
        "//tools/trainmark/page:training_report",
        "//tools/trainmark/results:comparison",
        "//tools/trainmark/results:score",
        "//tools/trainmark/results:series",
        "//tools/trainmark/submission",
    ],
)

cc_library(
    name = "correctness_items",
    srcs = ["correctness_items.cc"],
    hdrs = ["correctness_items.h"],
    deps = [
        ":check_item",
        ":installation",
        "//common/base:files",
        "//common/base:process",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "diagnosis",
    srcs = ["diagnosis.cc"],
    hdrs = ["diagnosis.h"],
    deps = [
        ":system",
        "//common/base:status",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "diagnosis_test",
    deps = [
        ":diagnosis",
        ":system",
    ],
)

cc_library(
    name = "driver",
    srcs = ["driver.cc"],
    hdrs = ["driver.h"],
    visibility = ["//tools/trainmark:__subpackages__"],
)

cc_library(
    name = "flags",
    srcs = ["flags.cc"],
    hdrs = ["flags.h"],
    deps = [
        "//common/base:flag",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "installation",
    srcs = ["installation.cc"],
    hdrs = ["installation.h"],
    visibility = ["//tools/trainmark:__subpackages__"],
    deps = [
        ":libtorch",
        "//common/base:files",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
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
    name = "libtorch",
    srcs = ["libtorch.cc"],
    hdrs = ["libtorch.h"],
    deps = [
        "//common/base:files",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "out_folder",
    srcs = ["out_folder.cc"],
    hdrs = ["out_folder.h"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "speed_items",
    srcs = ["speed_items.cc"],
    hdrs = ["speed_items.h"],
    deps = [
        ":check_item",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "system",
    srcs = ["system.cc"],
    hdrs = ["system.h"],
    deps = [
        ":driver",
        ":installation",
        "//common/base:machine",
        "//common/base:process",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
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
    ] + ["//workloads/" + name for name in WORKLOADS],
    visibility = ["//visibility:public"],
    deps = [
        ":commands",
        ":flags",
        ":installation",
        "//common/base:exceptions",
        "//common/base:exit_code",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//third_party:abseil",
    ],
)
