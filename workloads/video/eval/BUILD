load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "eval",
    srcs = [
        "evaluator.cc",
        "feature_network.cc",
        "frechet.cc",
        "predict.cc",
        "quality_plan.cc",
        "sample_quality.cc",
    ],
    hdrs = [
        "evaluator.h",
        "feature_network.h",
        "frechet.h",
        "predict.h",
        "quality_plan.h",
        "sample_quality.h",
    ],
    combine = True,
    deps = [
        ":psnr",
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:tensor_file",
        "//common/data:loader",
        "//common/distributed/collectives:communicator",
        "//common/formats:json",
        "//common/logging:journal",
        "//common/logging:meter",
        "//common/metrics:merge",
        "//common/train:workload",
        "//common/train/run",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "//workloads/video/data:clips",
        "//workloads/video/data:sources",
        "//workloads/video/model",
        "//workloads/video/model:forecaster",
    ],
)

torch_test(
    name = "frechet_test",
    size = "medium",
    oracle = "frechet_oracle.py",
    deps = [
        ":eval",
        "//common/testing:oracle",
        "//common/testing:ranks",
    ],
)

torch_library(
    name = "psnr",
    hdrs = ["psnr.h"],
)
