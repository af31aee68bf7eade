load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_test", "unit_test")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

cc_library(
    name = "annotations",
    srcs = ["annotations.cc"],
    hdrs = ["annotations.h"],
    deps = [
        ":json_values",
        ":mask",
        ":segmentation",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "evaluation",
    srcs = ["evaluation.cc"],
    hdrs = ["evaluation.h"],
    deps = [
        ":annotations",
        ":matching",
        ":results",
        "//common/base:parallel",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "fine_edge",
    hdrs = ["fine_edge.h"],
    deps = ["//common/kernels/gpu:kernel"],
)

cc_library(
    name = "json_values",
    srcs = ["json_values.cc"],
    hdrs = ["json_values.h"],
    deps = [
        ":fine_edge",
        ":mask",
        ":segmentation",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
        "//third_party:simdjson",
    ],
)

cc_library(
    name = "mask",
    srcs = ["mask.cc"],
    hdrs = ["mask.h"],
    deps = [
        "//common/base:status",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "mask_test",
    deps = [
        ":mask",
        "//common/base:random",
    ],
)

cc_library(
    name = "matching",
    srcs = ["matching.cc"],
    hdrs = ["matching.h"],
    deps = [
        ":annotations",
        ":results",
    ],
)

cc_library(
    name = "results",
    srcs = ["results.cc"],
    hdrs = ["results.h"],
    deps = [
        ":annotations",
        ":json_values",
        ":mask",
        ":segmentation",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "segmentation",
    srcs = ["segmentation.cc"],
    hdrs = ["segmentation.h"],
    deps = [
        ":fine_edge",
        ":mask",
    ],
)

torch_test(
    name = "segmentation_test",
    oracle = "segmentation_oracle.py",
    deps = [
        ":annotations",
        ":segmentation",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "annotations_fuzzer",
    deps = [
        ":annotations",
        ":results",
    ],
)
