load("//tools/build:cc.bzl", "cc_library", "fuzzer")

package(default_visibility = ["//workloads/llama:__subpackages__"])

cc_library(
    name = "record",
    srcs = ["record.cc"],
    hdrs = ["record.h"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json_parser",
        "//third_party:abseil",
        "//third_party:simdjson",
    ],
)

fuzzer(
    name = "record_fuzzer",
    deps = [":record"],
)

cc_library(
    name = "text",
    srcs = [
        "chunks.cc",
        "codec.cc",
        "text_corpus.cc",
        "text_files.cc",
        "token_cache.cc",
    ],
    hdrs = [
        "chunks.h",
        "codec.h",
        "text_corpus.h",
        "text_files.h",
        "token_cache.h",
    ],
    combine = True,
    deps = [
        ":record",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:mapped_file",
        "//common/base:parallel",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/data:cache",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//common/logging:journal",
        "//common/text:text_reader",
        "//common/text:tokenizer",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
        "//workloads/llama/data:documents",
    ],
)
