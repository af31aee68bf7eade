load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "quality",
    srcs = [
        "appraisal.cc",
        "feature_network.cc",
        "frechet.cc",
        "plan.cc",
    ],
    hdrs = [
        "appraisal.h",
        "feature_network.h",
        "frechet.h",
        "plan.h",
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
        "//common/data:loader",
        "//common/distributed:communicator",
        "//common/logging:journal",
        "//common/logging:meter",
        "//common/metrics:merge",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "//workloads/video:forecaster",
    ],
)

torch_test(
    name = "frechet_test",
    size = "medium",
    oracle = "frechet_oracle.py",
    deps = [
        ":quality",
        "//common/testing:oracle",
        "//common/testing:ranks",
    ],
)

torch_library(
    name = "psnr",
    hdrs = ["psnr.h"],
)
