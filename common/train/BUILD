load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "accuracy_evaluator",
    hdrs = ["accuracy_evaluator.h"],
    visibility = ["//common:above_run"],
    deps = [
        ":workload",
        "//common/distributed/collectives:communicator",
        "//common/metrics:top_k",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "program",
    srcs = ["program.cc"],
    hdrs = ["program.h"],
    visibility = ["//common:above_run"],
    deps = [
        ":workload",
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:secrets",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/distributed/launch",
        "//common/distributed/launch:discovery",
        "//common/logging:journal",
        "//common/logging:mirror",
        "//common/train/commands",
        "//common/train/qualify",
        "//common/train/qualify:search",
        "//common/train/run",
        "//common/train/run:run_proto",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "workload",
    hdrs = [
        "context.h",
        "definition.h",
        "evaluator.h",
        "loss.h",
        "workload.h",
    ],
    visibility = ["//common:above_run"],
    deps = [
        "//common/base:files",
        "//common/base:flags",
        "//common/base:status",
        "//common/checkpoint:state",
        "//common/config",
        "//common/data:cache",
        "//common/data:loader",
        "//common/distributed/collectives:communicator",
        "//common/formats:json",
        "//common/formats:workload_description",
        "//common/logging:journal",
        "//common/logging:mllog",
        "//common/logging:progress_line",
        "//common/lr:schedule",
        "//common/optim:optimizer",
        "//common/optim:step_state",
        "//common/parallel:memory_plan",
        "//common/parallel:sharded_weights",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)
