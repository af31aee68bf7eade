load("//tools/build:cc.bzl", "cc_library", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "config",
    srcs = [
        "config.cc",
        "keys.cc",
        "names.cc",
        "override.cc",
        "print.cc",
        "text_format.cc",
        "validate.cc",
    ],
    hdrs = [
        "config.h",
        "keys.h",
        "names.h",
        "override.h",
        "print.h",
        "text_format.h",
        "validate.h",
    ],
    combine = True,
    visibility = ["//visibility:public"],
    deps = [
        ":key_proto",
        "//common/base:files",
        "//common/base:spelling",
        "//common/base:status",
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
