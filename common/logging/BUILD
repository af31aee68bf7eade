load("//tools/build:cc.bzl", "unit_test")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "journal",
    srcs = ["journal.cc"],
    hdrs = ["journal.h"],
    visibility = ["//visibility:public"],
    deps = [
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
    deps = ["//third_party:abseil"],
)

unit_test(
    name = "meter_test",
    deps = [":meter"],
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
    deps = ["//third_party:abseil"],
)

unit_test(
    name = "progress_line_test",
    deps = [":progress_line"],
)
