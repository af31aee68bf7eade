load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_test", "unit_test")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

fuzzer(
    name = "annotations_fuzzer",
    deps = [":coco"],
)

cc_library(
    name = "coco",
    srcs = [
        "annotations.cc",
        "json_values.cc",
        "mask.cc",
        "results.cc",
        "segmentation.cc",
    ],
    hdrs = [
        "annotations.h",
        "id.h",
        "json_values.h",
        "mask.h",
        "results.h",
        "segmentation.h",
    ],
    combine = True,
    deps = [
        ":fine_edge",
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:json",
        "//common/formats:json_parser",
        "//third_party:abseil",
        "//third_party:simdjson",
    ],
)

cc_library(
    name = "fine_edge",
    hdrs = ["fine_edge.h"],
    deps = ["//common/kernels/gpu:kernel"],
)

unit_test(
    name = "mask_test",
    deps = [
        ":coco",
        "//common/base:random",
    ],
)

torch_test(
    name = "segmentation_test",
    oracle = "segmentation_oracle.py",
    deps = [
        ":coco",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)
