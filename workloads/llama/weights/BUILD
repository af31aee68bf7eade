load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_library")

package(default_visibility = ["//workloads/llama:__subpackages__"])

cc_library(
    name = "published_config",
    srcs = ["published_config.cc"],
    hdrs = ["published_config.h"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
        "//workloads/llama/model:shape",
    ],
)

fuzzer(
    name = "published_config_fuzzer",
    deps = [
        ":published_config",
        "//common/formats:json_parser",
    ],
)

torch_library(
    name = "weights",
    srcs = [
        "adapt.cc",
        "base.cc",
        "export.cc",
    ],
    hdrs = [
        "adapt.h",
        "base.h",
        "export.h",
    ],
    combine = True,
    deps = [
        ":published_config",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/checkpoint:collection",
        "//common/checkpoint:published_files",
        "//common/checkpoint:state",
        "//common/checkpoint:tensor_file",
        "//common/data:cache",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/formats:run_files",
        "//common/formats:safetensors",
        "//common/train:workload",
        "//common/train/run",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
        "//workloads/llama/data/text",
        "//workloads/llama/model",
        "//workloads/llama/model:shape",
    ],
)
