load("//tools/build:cc.bzl", "cc_library", "torch_library")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

cc_library(
    name = "coco_evaluation",
    srcs = [
        "coco_evaluation.cc",
        "coco_matching.cc",
    ],
    hdrs = [
        "coco_evaluation.h",
        "coco_matching.h",
    ],
    combine = True,
    deps = [
        "//common/base:parallel",
        "//third_party:abseil",
        "//workloads/maskrcnn/data/coco",
    ],
)

torch_library(
    name = "eval",
    srcs = [
        "drawing.cc",
        "evaluator.cc",
        "placed_detections.cc",
        "predict.cc",
        "results_command.cc",
    ],
    hdrs = [
        "drawing.h",
        "evaluator.h",
        "placed_detections.h",
        "predict.h",
        "results_command.h",
    ],
    combine = True,
    deps = [
        ":coco_evaluation",
        ":font",
        "//common/base:files",
        "//common/base:flags",
        "//common/base:machine",
        "//common/base:parallel",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:version",
        "//common/data:image",
        "//common/data:image_check",
        "//common/data:image_files",
        "//common/data:image_listing",
        "//common/data:loader",
        "//common/data:png",
        "//common/device:precision",
        "//common/formats:json",
        "//common/formats:run_files",
        "//common/metrics:overflow_count",
        "//common/train:workload",
        "//common/train/run",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/data:dataset",
        "//workloads/maskrcnn/data:split",
        "//workloads/maskrcnn/data/coco",
        "//workloads/maskrcnn/kernels:corners",
        "//workloads/maskrcnn/model",
    ],
)

genrule(
    name = "font_bytes",
    srcs = ["//third_party:font.ttf"],
    outs = ["font.inc"],
    cmd = "od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' > $@",
)

cc_library(
    name = "font",
    srcs = [
        "font.cc",
        "font.inc",
    ],
    hdrs = ["font.h"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/data:image",
        "//third_party:abseil",
        "//third_party:freetype",
    ],
)
