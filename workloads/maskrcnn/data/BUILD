load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

cc_library(
    name = "audit",
    srcs = ["audit.cc"],
    hdrs = ["audit.h"],
    deps = [
        ":split",
        ":targets",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
    ],
)

torch_library(
    name = "batcher",
    srcs = ["batcher.cc"],
    hdrs = ["batcher.h"],
    deps = [
        ":labels",
        ":targets",
        "//common/base:parallel",
        "//common/data:batch",
        "//common/data:image",
        "//common/data:resize",
        "//common/kernels:choice",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels:roi_align",
    ],
)

torch_library(
    name = "dataset",
    srcs = ["dataset.cc"],
    hdrs = ["dataset.h"],
    deps = [
        ":batcher",
        ":labels",
        ":split",
        ":targets",
        "//common/base:random",
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/data:dataset",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
    ],
)

cc_library(
    name = "generated",
    srcs = ["generated.cc"],
    hdrs = ["generated.h"],
    deps = [
        ":split",
        "//common/base:random",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
    ],
)

cc_library(
    name = "labels",
    srcs = ["labels.cc"],
    hdrs = ["labels.h"],
    deps = [
        "//common/base:status",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/coco:annotations",
    ],
)

cc_library(
    name = "split",
    srcs = ["split.cc"],
    hdrs = ["split.h"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:image",
        "//common/data:image_files",
        "//common/logging:journal",
        "//third_party:abseil",
        "//workloads/maskrcnn/coco:annotations",
    ],
)

cc_library(
    name = "targets",
    srcs = ["targets.cc"],
    hdrs = ["targets.h"],
    deps = [
        "//common/base:parallel",
        "//common/data:image",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/coco:annotations",
        "//workloads/maskrcnn/kernels:corners",
    ],
)

torch_test(
    name = "targets_test",
    oracle = "targets_oracle.py",
    deps = [
        ":batcher",
        ":targets",
        "//common/testing:oracle",
        "//common/testing:temporary_folder",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
        "//workloads/maskrcnn/kernels:mask_targets",
        "//workloads/maskrcnn/kernels:versions",
    ],
)
