load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//workloads/llama:__subpackages__"])

torch_library(
    name = "eval",
    srcs = [
        "evaluator.cc",
        "predict.cc",
    ],
    hdrs = [
        "evaluator.h",
        "predict.h",
    ],
    combine = True,
    deps = [
        "//common/base:status_macros",
        "//common/device:precision",
        "//common/distributed/collectives:communicator",
        "//common/formats:json",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
        "//workloads/llama/data:corpus",
        "//workloads/llama/model",
        "//workloads/llama/model:shape",
    ],
)
