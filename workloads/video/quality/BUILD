load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "appraisal",
    srcs = ["appraisal.cc"],
    hdrs = ["appraisal.h"],
    deps = [
        ":frechet",
        ":plan",
        ":psnr",
        "//common/data:batch",
        "//common/logging:meter",
        "//common/metrics:merge",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/video:forecaster",
    ],
)

torch_library(
    name = "feature_network",
    srcs = ["feature_network.cc"],
    hdrs = ["feature_network.h"],
    deps = [
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "frechet",
    srcs = ["frechet.cc"],
    hdrs = ["frechet.h"],
    deps = [
        "//common/distributed:communicator",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "frechet_test",
    size = "medium",
    oracle = "frechet_oracle.py",
    deps = [
        ":frechet",
        "//common/testing:oracle",
        "//common/testing:ranks",
    ],
)

torch_library(
    name = "plan",
    srcs = ["plan.cc"],
    hdrs = ["plan.h"],
    deps = [
        ":feature_network",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/logging:journal",
        "//third_party:abseil",
        "//workloads/video:config_proto",
    ],
)

torch_library(
    name = "psnr",
    hdrs = ["psnr.h"],
)
