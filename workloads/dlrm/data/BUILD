load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_library", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//workloads/dlrm:__subpackages__"])

torch_library(
    name = "clicks",
    srcs = [
        "clicks.cc",
        "criteo.cc",
        "sample_checks.cc",
    ],
    hdrs = [
        "clicks.h",
        "criteo.h",
        "sample_checks.h",
    ],
    combine = True,
    deps = [
        ":samples",
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:parallel",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:cache",
        "//common/data:loader",
        "//common/logging:journal",
        "//common/samplers:distributed_sampler",
        "//third_party:abseil",
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm/model:shape",
    ],
)

fuzzer(
    name = "npy_fuzzer",
    deps = [":samples"],
)

unit_test(
    name = "npy_test",
    deps = [
        ":samples",
        "//common/testing:status_matchers",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "order_test",
    deps = [":samples"],
)

fuzzer(
    name = "prepared_fuzzer",
    deps = [
        ":samples",
        "//common/base:files",
        "//common/testing:temporary_folder",
    ],
)

proto_cc_library(
    name = "prepared_proto",
    src = "prepared.proto",
)

cc_library(
    name = "row",
    srcs = [
        "columns.cc",
        "row.cc",
    ],
    hdrs = [
        "columns.h",
        "row.h",
    ],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "row_fuzzer",
    deps = [":row"],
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
    name = "samples",
    srcs = [
        "array_samples.cc",
        "generated_samples.cc",
        "layout.cc",
        "npy.cc",
        "order.cc",
        "prepare.cc",
        "prepared.cc",
        "prepared_writer.cc",
        "samples.cc",
        "shuffle.cc",
        "text_reader.cc",
        "vocabulary.cc",
    ],
    hdrs = [
        "array_samples.h",
        "generated_samples.h",
        "layout.h",
        "npy.h",
        "order.h",
        "prepare.h",
        "prepared.h",
        "prepared_writer.h",
        "samples.h",
        "shuffle.h",
        "text_reader.h",
        "vocabulary.h",
    ],
    combine = True,
    deps = [
        ":prepared_proto",
        ":row",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:mapped_file",
        "//common/base:parallel",
        "//common/base:random",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config",
        "//common/data:cache",
        "//common/formats:foreign",
        "//common/logging:journal",
        "//common/logging:progress_line",
        "//common/samplers:sampler",
        "//third_party:abseil",
        "//third_party:zlib",
        "//workloads/dlrm:config_proto",
        "//workloads/dlrm/model:shape",
    ],
)

unit_test(
    name = "shuffle_test",
    deps = [
        ":row",
        ":samples",
        "//common/base:files",
        "//common/data:cache",
        "//common/logging:journal",
        "//common/samplers:sampler",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)
