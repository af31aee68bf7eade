load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "step_suite",
    testonly = True,
    srcs = ["step_suite.cc"],
    hdrs = ["step_suite.h"],
    visibility = ["//common:above_run"],
    deps = [
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/config",
        "//common/device:emulation",
        "//common/device:precision",
        "//common/distributed/collectives:communicator",
        "//common/distributed/launch",
        "//common/distributed/launch:rendezvous",
        "//common/logging:journal",
        "//common/testing:gpu",
        "//common/testing:status_matchers",
        "//common/train:workload",
        "//common/train/loop",
        "//common/train/run",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//third_party:googletest",
    ],
    alwayslink = True,
)
