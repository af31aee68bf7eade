load("//tools/build:cc.bzl", "torch_library")

package(default_visibility = ["//workloads/resnet:__subpackages__"])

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
        "//common/data:image_files",
        "//common/data:loader",
        "//common/device:precision",
        "//common/formats:json",
        "//common/metrics:overflow_count",
        "//common/metrics:top_k",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/resnet:config_proto",
        "//workloads/resnet/data:images",
    ],
)
