load("//tools/build:cc.bzl", "cc_library", "unit_test")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "card_health",
    srcs = ["card_health.cc"],
    hdrs = ["card_health.h"],
    deps = [
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "card_monitor",
    srcs = ["card_monitor.cc"],
    hdrs = ["card_monitor.h"],
    deps = [
        ":card_health",
        ":nvml",
        "//common/base:periodic",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "contention",
    srcs = ["contention.cc"],
    hdrs = ["contention.h"],
    deps = [
        "//common/base:machine",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "health_test",
    deps = [
        ":card_health",
        ":contention",
        ":link_schedule",
    ],
)

cc_library(
    name = "link_schedule",
    srcs = ["link_schedule.cc"],
    hdrs = ["link_schedule.h"],
)

cc_library(
    name = "nvml",
    srcs = ["nvml.cc"],
    hdrs = ["nvml.h"],
    deps = [
        ":card_health",
        ":nvml_api",
        "//common/formats:json",
    ],
)

cc_library(
    name = "nvml_api",
    hdrs = ["nvml_api.h"],
)
