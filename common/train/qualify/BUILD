load("//tools/build:cc.bzl", "cc_library", "torch_library", "unit_test")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "qualify",
    srcs = [
        "cache_key.cc",
        "cache_key.h",
        "call_check.cc",
        "call_check.h",
        "qualify.cc",
        "step_check.cc",
        "step_check.h",
        "trial.cc",
    ],
    hdrs = [
        "qualify.h",
        "trial.h",
    ],
    combine = True,
    visibility = ["//common:above_qualify"],
    deps = [
        ":search",
        "//common/base:exceptions",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:state",
        "//common/config",
        "//common/data:loader",
        "//common/device",
        "//common/device:cuda",
        "//common/device:fast_path",
        "//common/device:graph",
        "//common/device:precision",
        "//common/distributed/collectives:communicator",
        "//common/distributed/launch:rendezvous",
        "//common/formats:json",
        "//common/logging:journal",
        "//common/nn:initialize",
        "//common/train:workload",
        "//common/train/loop",
        "//common/train/run",
        "//third_party:abseil",
    ],
)

# What needs no tensors.
cc_library(
    name = "search",
    srcs = [
        "consensus.cc",
        "search.cc",
        "trial_process.cc",
        "verdict_cache.cc",
    ],
    hdrs = [
        "consensus.h",
        "search.h",
        "trial_process.h",
        "verdict.h",
        "verdict_cache.h",
    ],
    combine = True,
    visibility = ["//common:above_qualify"],
    deps = [
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:process",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/distributed/watchdog:roll_call",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "search_test",
    deps = [":search"],
)
