load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//workloads/dlrm:__subpackages__"])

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
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:loader",
        "//common/device:precision",
        "//common/distributed/collectives:communicator",
        "//common/formats:json",
        "//common/metrics:roc_auc",
        "//common/train:workload",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm/data:clicks",
        "//workloads/dlrm/data:samples",
        "//workloads/dlrm/model",
    ],
)
