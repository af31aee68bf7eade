load("//tools/build:cc.bzl", "cc_library", "unit_test")

package(default_visibility = ["//tools/trainmark:__subpackages__"])

unit_test(
    name = "diagnosis_test",
    deps = [":doctor"],
)

cc_library(
    name = "doctor",
    srcs = [
        "command.cc",
        "diagnosis.cc",
        "system.cc",
    ],
    hdrs = [
        "command.h",
        "diagnosis.h",
        "system.h",
    ],
    combine = True,
    deps = [
        ":driver",
        "//common/base:machine",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:version",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
        "//tools/trainmark:installation",
        "//tools/trainmark:subcommand",
    ],
)

cc_library(
    name = "driver",
    srcs = ["driver.cc"],
    hdrs = ["driver.h"],
)
