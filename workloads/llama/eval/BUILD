load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//workloads/llama:__subpackages__"])

torch_library(
    name = "eval",
    srcs = [
        "evaluator.cc",
        "generate.cc",
        "predict.cc",
    ],
    hdrs = [
        "evaluator.h",
        "generate.h",
        "predict.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:random",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/device:precision",
        "//common/distributed/collectives:communicator",
        "//common/formats:json",
        "//common/text:text_reader",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
        "//workloads/llama/data:corpus",
        "//workloads/llama/data/text",
        "//workloads/llama/data/text:record",
        "//workloads/llama/model",
        "//workloads/llama/model:shape",
    ],
)
