load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_library", "torch_test", "unit_test")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "checkpoint",
    srcs = [
        "checkpoint.cc",
        "shard_files.cc",
        "shard_files.h",
        "stored_state.cc",
        "torch_file.cc",
        "weights.cc",
        "writer.cc",
    ],
    hdrs = [
        "checkpoint.h",
        "stored_state.h",
        "torch_file.h",
        "weights.h",
        "writer.h",
    ],
    combine = True,
    visibility = ["//common:above_checkpoint"],
    deps = [
        ":collection",
        ":manifest_proto",
        ":manifest_text",
        ":published_files",
        ":shard_checksums",
        ":state",
        ":tensor_file",
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/distributed/collectives:communicator",
        "//common/formats:pickle",
        "//common/formats:state_dict",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "checkpoint_test",
    deps = [
        ":checkpoint",
        ":manifest_text",
        ":shard_checksums",
        ":state",
        "//common/distributed/collectives:communicator",
        "//common/logging:journal",
        "//common/testing:ranks",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "collection",
    srcs = ["collection.cc"],
    hdrs = ["collection.h"],
    visibility = ["//common:above_checkpoint"],
    deps = [
        "//common/base:files",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "collection_test",
    deps = [
        ":collection",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
    ],
)

fuzzer(
    name = "manifest_fuzzer",
    deps = [":manifest_text"],
)

proto_cc_library(
    name = "manifest_proto",
    src = "manifest.proto",
    visibility = ["//common:above_checkpoint"],
)

cc_library(
    name = "manifest_text",
    srcs = ["manifest_text.cc"],
    hdrs = ["manifest_text.h"],
    deps = [
        ":manifest_proto",
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/config",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "shard_checksums",
    srcs = ["shard_checksums.cc"],
    hdrs = ["shard_checksums.h"],
    deps = [
        ":manifest_proto",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "state",
    srcs = ["state.cc"],
    hdrs = [
        "snapshot.h",
        "state.h",
    ],
    visibility = ["//common:above_checkpoint"],
    deps = [
        "//common/parallel:parameter_set",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "tensor_file",
    srcs = ["tensor_file.cc"],
    hdrs = ["tensor_file.h"],
    visibility = ["//common:above_checkpoint"],
    deps = [
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:safetensors",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "writer_test",
    size = "medium",
    deps = [
        ":checkpoint",
        "//common/testing:ranks",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "published_files",
    srcs = ["published_files.cc"],
    hdrs = ["published_files.h"],
    visibility = ["//common:above_checkpoint"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
    ],
)

proto_cc_library(
    name = "backbone_origin_proto",
    src = "backbone_origin.proto",
    visibility = ["//common:above_checkpoint"],
    deps = ["//common/nn:backbone_proto"],
)

torch_library(
    name = "backbone_weights",
    srcs = ["backbone_weights.cc"],
    hdrs = ["backbone_weights.h"],
    visibility = ["//common:above_checkpoint"],
    deps = [
        ":backbone_origin_proto",
        ":checkpoint",
        ":published_files",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/config",
        "//common/formats:json",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)
