load("//tools/build:cc.bzl", "cc_library", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "config",
    srcs = ["config.cc"],
    hdrs = ["config.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":key_proto",
        ":override",
        ":print",
        ":text_format",
        ":validate",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)

unit_test(
    name = "config_test",
    deps = [
        ":config",
        ":example_proto",
        "//common/testing:status_matchers",
    ],
)

proto_cc_library(
    name = "example_proto",
    testonly = True,
    src = "example.proto",
    deps = [":key_proto"],
)

proto_cc_library(
    name = "key_proto",
    src = "key.proto",
    visibility = ["//visibility:public"],
)

cc_library(
    name = "override",
    srcs = ["override.cc"],
    hdrs = ["override.h"],
    deps = [
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)

cc_library(
    name = "print",
    srcs = ["print.cc"],
    hdrs = ["print.h"],
    deps = [
        ":key_proto",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)

cc_library(
    name = "text_format",
    srcs = ["text_format.cc"],
    hdrs = ["text_format.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)

cc_library(
    name = "validate",
    srcs = ["validate.cc"],
    hdrs = ["validate.h"],
    deps = [
        ":key_proto",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)
