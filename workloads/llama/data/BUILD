load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_library")

package(default_visibility = ["//workloads/llama:__subpackages__"])

cc_library(
    name = "corpus",
    srcs = [
        "corpus.cc",
        "layout.cc",
    ],
    hdrs = [
        "corpus.h",
        "layout.h",
    ],
    combine = True,
    deps = [
        ":token_index",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:split_names",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
    ],
)

torch_library(
    name = "data",
    srcs = [
        "generated.cc",
        "sequences.cc",
        "splits.cc",
    ],
    hdrs = [
        "generated.h",
        "sequences.h",
        "splits.h",
    ],
    combine = True,
    deps = [
        ":corpus",
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:random",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:loader",
        "//common/samplers:sampler",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
    ],
)

cc_library(
    name = "token_index",
    srcs = ["token_index.cc"],
    hdrs = ["token_index.h"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "token_index_fuzzer",
    deps = [":token_index"],
)
