load("//tools/build:cc.bzl", "cc_library", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "schedule",
    srcs = ["schedule.cc"],
    hdrs = ["schedule.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":schedule_proto",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "schedule_proto",
    src = "schedule.proto",
    visibility = ["//visibility:public"],
    deps = ["//common/config:key_proto"],
)

unit_test(
    name = "schedule_test",
    deps = [
        ":schedule",
        "//common/base:random",
        "//common/testing:status_matchers",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)
