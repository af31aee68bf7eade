load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

torch_library(
    name = "anchors",
    srcs = ["anchors.cc"],
    hdrs = ["anchors.h"],
    deps = [
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels:roi_align",
    ],
)

torch_library(
    name = "box_head",
    srcs = ["box_head.cc"],
    hdrs = ["box_head.h"],
    deps = [
        ":examples",
        ":geometry",
        ":parameters",
        ":rpn",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels:nms",
    ],
)

torch_test(
    name = "detectron_test",
    deps = [
        ":anchors",
        ":box_head",
        ":examples",
        ":geometry",
        ":rpn",
        "//common/testing:tensor_matchers",
        "//workloads/maskrcnn:config_proto",
    ],
)

torch_library(
    name = "examples",
    srcs = ["examples.cc"],
    hdrs = ["examples.h"],
    deps = [
        ":geometry",
        ":rows",
        "//workloads/maskrcnn/kernels:mask_targets",
    ],
)

torch_library(
    name = "geometry",
    srcs = ["geometry.cc"],
    hdrs = ["geometry.h"],
    deps = ["//workloads/maskrcnn:config_proto"],
)

torch_library(
    name = "mask_head",
    srcs = ["mask_head.cc"],
    hdrs = ["mask_head.h"],
    deps = [
        ":examples",
        ":parameters",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels:mask_targets",
    ],
)

torch_library(
    name = "model",
    srcs = ["model.cc"],
    hdrs = ["model.h"],
    deps = [
        ":anchors",
        ":box_head",
        ":examples",
        ":geometry",
        ":mask_head",
        ":pyramid",
        ":rows",
        ":rpn",
        "//common/data:batch",
        "//common/kernels:pixels",
        "//common/nn:backbone",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels:matching",
        "//workloads/maskrcnn/kernels:roi_align",
        "//workloads/maskrcnn/kernels:sampling",
    ],
)

torch_library(
    name = "parameters",
    srcs = ["parameters.cc"],
    hdrs = ["parameters.h"],
    deps = [
        "//common/kernels:bias_relu",
        "//common/kernels:convolution",
        "//common/nn:initialize",
        "//common/nn:module_path",
    ],
)

torch_library(
    name = "pyramid",
    srcs = ["pyramid.cc"],
    hdrs = ["pyramid.h"],
    deps = [
        ":parameters",
        "//common/nn:backbone",
        "//common/nn:module_path",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels:roi_align",
    ],
)

torch_library(
    name = "rows",
    srcs = ["rows.cc"],
    hdrs = ["rows.h"],
    deps = ["//common/kernels:choice"],
)

torch_library(
    name = "rpn",
    srcs = ["rpn.cc"],
    hdrs = ["rpn.h"],
    deps = [
        ":anchors",
        ":examples",
        ":geometry",
        ":parameters",
        "//common/base:parallel",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels:match_rule",
        "//workloads/maskrcnn/kernels:matching",
        "//workloads/maskrcnn/kernels:nms",
        "//workloads/maskrcnn/kernels:roi_align",
    ],
)

torch_library(
    name = "weights",
    srcs = ["weights.cc"],
    hdrs = ["weights.h"],
    deps = [
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:state",
        "//common/checkpoint:stored_state",
        "//common/checkpoint:tensor_file",
        "//common/checkpoint:weights",
        "//common/formats:pickle",
        "//common/formats:pickled_array",
        "//common/logging:journal",
        "//common/nn:backbone",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
    ],
)
