load("//tools/build:cc.bzl", "cc_library", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "deferred_file",
    srcs = ["deferred_file.cc"],
    hdrs = ["deferred_file.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "deferred_file_test",
    deps = [
        ":deferred_file",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
    ],
)

cc_library(
    name = "dllogger",
    srcs = ["dllogger.cc"],
    hdrs = ["dllogger.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "dllogger_test",
    deps = [":dllogger"],
)

cc_library(
    name = "goodput",
    srcs = ["goodput.cc"],
    hdrs = ["goodput.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "goodput_test",
    deps = [":goodput"],
)

cc_library(
    name = "journal",
    srcs = ["journal.cc"],
    hdrs = ["journal.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":terminal",
        "//common/base:files",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "meter",
    srcs = ["meter.cc"],
    hdrs = ["meter.h"],
    visibility = ["//visibility:public"],
    deps = ["//common/base:median"],
)

unit_test(
    name = "meter_test",
    deps = [":meter"],
)

cc_library(
    name = "mirror",
    srcs = ["mirror.cc"],
    hdrs = ["mirror.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:files",
        "//common/base:process",
        "//common/base:secrets",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "mllog",
    srcs = ["mllog.cc"],
    hdrs = ["mllog.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "mllog_test",
    deps = [":mllog"],
)

cc_library(
    name = "progress_line",
    srcs = ["progress_line.cc"],
    hdrs = ["progress_line.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:machine",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "progress_line_test",
    deps = [":progress_line"],
)

cc_library(
    name = "stragglers",
    srcs = ["stragglers.cc"],
    hdrs = ["stragglers.h"],
    visibility = ["//visibility:public"],
    deps = ["//common/base:median"],
)

unit_test(
    name = "stragglers_test",
    deps = [
        ":stragglers",
        "//common/base:random",
    ],
)

cc_library(
    name = "tensorboard",
    srcs = ["tensorboard.cc"],
    hdrs = ["tensorboard.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":progress_line",
        ":tensorboard_proto",
        "//common/base:machine",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "tensorboard_proto",
    src = "tensorboard.proto",
)

cc_library(
    name = "terminal",
    hdrs = ["terminal.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)
