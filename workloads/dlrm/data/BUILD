load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_library", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//workloads/dlrm:__pkg__"])

proto_cc_library(
    name = "prepared_proto",
    src = "prepared.proto",
)

cc_library(
    name = "array_samples",
    srcs = ["array_samples.cc"],
    hdrs = ["array_samples.h"],
    deps = [
        ":layout",
        ":npy",
        ":samples",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm:shape",
    ],
)

torch_library(
    name = "clicks",
    srcs = ["clicks.cc"],
    hdrs = ["clicks.h"],
    deps = [
        ":order",
        ":samples",
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/data:dataset",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "criteo",
    srcs = ["criteo.cc"],
    hdrs = ["criteo.h"],
    deps = [
        ":array_samples",
        ":clicks",
        ":layout",
        ":prepare",
        ":prepared",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:dataset",
        "//common/logging:journal",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm:shape",
    ],
)

cc_library(
    name = "generated_samples",
    srcs = ["generated_samples.cc"],
    hdrs = ["generated_samples.h"],
    deps = [
        ":samples",
        "//common/base:random",
        "//third_party:abseil",
        "//workloads/dlrm:shape",
    ],
)

cc_library(
    name = "layout",
    srcs = ["layout.cc"],
    hdrs = ["layout.h"],
    deps = [
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "order",
    srcs = ["order.cc"],
    hdrs = ["order.h"],
    deps = ["//common/samplers:sampler"],
)

cc_library(
    name = "prepare",
    srcs = ["prepare.cc"],
    hdrs = ["prepare.h"],
    deps = [
        ":layout",
        ":prepared",
        ":prepared_writer",
        ":text_reader",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config:text_format",
        "//common/logging:journal",
        "//common/logging:progress_line",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
    ],
)

cc_library(
    name = "prepared",
    srcs = ["prepared.cc"],
    hdrs = ["prepared.h"],
    deps = [
        ":prepared_proto",
        ":row",
        ":vocabulary",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config:text_format",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "prepared_writer",
    srcs = ["prepared_writer.cc"],
    hdrs = ["prepared_writer.h"],
    deps = [
        ":layout",
        ":prepared",
        ":prepared_proto",
        ":row",
        ":text_reader",
        ":vocabulary",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config:text_format",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "row",
    srcs = ["row.cc"],
    hdrs = ["row.h"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "samples",
    srcs = ["samples.cc"],
    hdrs = ["samples.h"],
    deps = [
        ":row",
        ":vocabulary",
        "//common/base:random",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm:shape",
    ],
)

cc_library(
    name = "text_reader",
    srcs = ["text_reader.cc"],
    hdrs = ["text_reader.h"],
    deps = [
        ":row",
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:zlib",
    ],
)

cc_library(
    name = "vocabulary",
    srcs = ["vocabulary.cc"],
    hdrs = ["vocabulary.h"],
    deps = [
        ":row",
        "//common/base:parallel",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "order_test",
    deps = [":order"],
)

unit_test(
    name = "row_test",
    deps = [
        ":row",
        "//common/testing:status_matchers",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "npy_test",
    deps = [
        ":npy",
        "//common/testing:status_matchers",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "npy_fuzzer",
    deps = [":npy"],
)

fuzzer(
    name = "row_fuzzer",
    deps = [":row"],
)

fuzzer(
    name = "prepared_fuzzer",
    deps = [
        ":prepared",
        "//common/base:files",
        "//common/testing:temporary_folder",
    ],
)
