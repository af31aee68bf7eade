load("//tools/build:cc.bzl", "cc_library", "unit_test")
load("//workloads:all.bzl", "WORKLOADS")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "commands",
    srcs = [
        "accept_command.cc",
        "campaign.cc",
        "check_command.cc",
        "check_report.cc",
        "check_runner.cc",
        "correctness_items.cc",
        "doctor_command.cc",
        "flags.cc",
        "out_folder.cc",
        "results_commands.cc",
        "speed_items.cc",
    ],
    hdrs = [
        "campaign.h",
        "check_item.h",
        "check_report.h",
        "check_runner.h",
        "commands.h",
        "correctness_items.h",
        "flags.h",
        "out_folder.h",
        "speed_items.h",
    ],
    combine = True,
    deps = [
        ":diagnosis",
        ":driver",
        ":installation",
        "//common/base:exceptions",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:flag",
        "//common/base:machine",
        "//common/base:process",
        "//common/base:secrets",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/distributed:discovery",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/formats:run_files",
        "//common/train:arguments",
        "//third_party:abseil",
        "//tools/trainmark/accept",
        "//tools/trainmark/page",
        "//tools/trainmark/results",
        "//tools/trainmark/submission",
    ],
)

cc_library(
    name = "diagnosis",
    srcs = [
        "diagnosis.cc",
        "system.cc",
    ],
    hdrs = [
        "diagnosis.h",
        "system.h",
    ],
    combine = True,
    deps = [
        ":driver",
        ":installation",
        "//common/base:machine",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "diagnosis_test",
    deps = [":diagnosis"],
)

cc_library(
    name = "driver",
    srcs = ["driver.cc"],
    hdrs = ["driver.h"],
    visibility = ["//tools/trainmark:__subpackages__"],
)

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
    visibility = ["//tools/trainmark:__subpackages__"],
    deps = [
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
