load("//tools/build:cc.bzl", "torch_library", "torch_test")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

torch_library(
    name = "model",
    srcs = [
        "anchors.cc",
        "box_head.cc",
        "examples.cc",
        "geometry.cc",
        "mask_head.cc",
        "model.cc",
        "parameters.cc",
        "pyramid.cc",
        "rows.cc",
        "rpn.cc",
        "weights.cc",
    ],
    hdrs = [
        "anchors.h",
        "box_head.h",
        "examples.h",
        "geometry.h",
        "mask_head.h",
        "model.h",
        "parameters.h",
        "pyramid.h",
        "rows.h",
        "rpn.h",
        "weights.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/checkpoint:tensor_file",
        "//common/config",
        "//common/data:loader",
        "//common/device:fast_path",
        "//common/formats:pickle",
        "//common/formats:pickled_array",
        "//common/kernels:layers",
        "//common/kernels:pixels",
        "//common/logging:journal",
        "//common/nn:backbone",
        "//common/nn:initialize",
        "//common/nn:module_path",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels",
        "//workloads/maskrcnn/kernels:match_rule",
    ],
)

torch_test(
    name = "detectron_test",
    deps = [
        ":model",
        "//common/testing:tensor_matchers",
        "//workloads/maskrcnn:config_proto",
    ],
)
