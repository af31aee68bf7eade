load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_library", "unit_test")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "discovery",
    srcs = ["discovery.cc"],
    hdrs = ["discovery.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":host_list",
        "//common/base:machine",
        "//common/base:random",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "discovery_test",
    deps = [
        ":discovery",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
    ],
)

cc_library(
    name = "host_list",
    srcs = ["host_list.cc"],
    hdrs = ["host_list.h"],
    deps = [
        "//common/base:status",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "host_list_fuzzer",
    deps = [":host_list"],
)

unit_test(
    name = "host_list_test",
    deps = [
        ":host_list",
        "//common/testing:status_matchers",
    ],
)

cc_library(
    name = "launch",
    srcs = ["launch.cc"],
    hdrs = ["launch.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":discovery",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:stop_signals",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "launch_test",
    deps = [
        ":launch",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "rendezvous",
    srcs = ["rendezvous.cc"],
    hdrs = ["rendezvous.h"],
    visibility = ["//common:above_distributed"],
    deps = [
        ":launch",
        ":sockets",
        "//common/base:exceptions",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/distributed/watchdog:blame",
        "//common/distributed/watchdog:roll_call",
        "//common/logging:journal",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "sockets",
    srcs = ["sockets.cc"],
    hdrs = ["sockets.h"],
    deps = [
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)
