load("//tools/build:cc.bzl", "cc_library", "fuzzer")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "text_reader",
    srcs = ["text_reader.cc"],
    hdrs = ["text_reader.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:foreign",
        "//third_party:abseil",
        "//third_party:zlib",
    ],
)

cc_library(
    name = "tokenizer",
    srcs = [
        "byte_pairs.cc",
        "pattern.cc",
        "tokenizer.cc",
        "tokenizer_file.cc",
    ],
    hdrs = [
        "byte_pairs.h",
        "pattern.h",
        "tokenizer.h",
        "tokenizer_file.h",
    ],
    combine = True,
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:pcre2",
        "//third_party:simdjson",
    ],
)

fuzzer(
    name = "tokenizer_fuzzer",
    deps = [":tokenizer"],
)
