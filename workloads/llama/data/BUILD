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
        ":documents",
        ":token_index",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:split_names",
        "//common/formats:foreign",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
        "//workloads/llama/data/text",
    ],
)

torch_library(
    name = "data",
    srcs = [
        "examples.cc",
        "generated.cc",
        "sequences.cc",
        "sources.cc",
        "splits.cc",
    ],
    hdrs = [
        "examples.h",
        "generated.h",
        "sequences.h",
        "sources.h",
        "splits.h",
        "token_batch.h",
    ],
    combine = True,
    deps = [
        ":corpus",
        ":documents",
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:random",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:cache",
        "//common/data:loader",
        "//common/formats:run_files",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//common/train:workload",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
        "//workloads/llama/data/text",
        "//workloads/llama/model:shape",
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

cc_library(
    name = "documents",
    hdrs = ["documents.h"],
    deps = ["//third_party:abseil"],
)
