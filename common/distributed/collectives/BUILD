load("//tools/build:cc.bzl", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "if_cuda")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "backends",
    srcs = ["backends.cc"],
    hdrs = ["backends.h"],
    local_defines = ["USE_C10D_GLOO"] + if_cuda(["USE_C10D_NCCL"]),
    tags = ["cuda"],
    deps = [
        "//common/distributed/launch:rendezvous",
        "//third_party:abseil",
        "//third_party/gloo",
    ],
)

torch_library(
    name = "communicator",
    srcs = [
        "agreement.cc",
        "bandwidth.cc",
        "communicator.cc",
        "keep_alive.cc",
    ],
    hdrs = [
        "agreement.h",
        "bandwidth.h",
        "communicator.h",
        "gather_json.h",
        "keep_alive.h",
    ],
    combine = True,
    visibility = ["//common:above_distributed"],
    deps = [
        ":backends",
        "//common/base:exceptions",
        "//common/base:median",
        "//common/base:parallel",
        "//common/base:status",
        "//common/device",
        "//common/device:emulation",
        "//common/distributed/launch:rendezvous",
        "//common/distributed/watchdog",
        "//common/distributed/watchdog:activity",
        "//common/distributed/watchdog:blame",
        "//common/distributed/watchdog:roll_call",
        "//common/formats:json",
        "//common/kernels/idle_clock",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "communicator_test",
    deps = [
        ":communicator",
        "//common/base:status",
        "//common/testing:ranks",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)
