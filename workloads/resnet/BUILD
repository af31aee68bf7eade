load("//tools/build:cc.bzl", "gpu_test", "torch_library")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")
load("//tools/build:workload.bzl", "workload_program")

package(default_visibility = ["//workloads/resnet:__subpackages__"])

presets(
    name = "presets",
    srcs = glob(["presets/*.textproto"]),
)

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = [
        "//common/config:key_proto",
        "//common/nn:backbone_proto",
        "//common/optim:momentum_optimizer_proto",
    ],
)

gpu_test(
    name = "photos_gpu_test",
    size = "medium",
    deps = [
        ":workload",
        "//common/base:files",
        "//common/data:drawn_images",
        "//common/formats:json",
        "//common/testing:gpu",
        "//common/testing:temporary_folder",
        "//common/train:program",
        "//third_party:abseil",
    ],
)

workload_program(
    name = "resnet",
    srcs = ["main.cc"],
    deps = [
        ":workload",
        "//common/train:program",
    ],
)

torch_library(
    name = "workload",
    srcs = [
        "finetune.cc",
        "mlperf.cc",
        "workload.cc",
    ],
    hdrs = [
        "finetune.h",
        "mlperf.h",
        "workload.h",
    ],
    combine = True,
    visibility = ["//tests:__pkg__"],
    deps = [
        ":config_proto",
        ":presets",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/checkpoint:backbone_weights",
        "//common/checkpoint:published_files",
        "//common/config",
        "//common/data:cache",
        "//common/data:image_listing",
        "//common/device:fast_path",
        "//common/formats:workload_description",
        "//common/kernels/pixels",
        "//common/nn:backbone",
        "//common/optim:momentum_optimizer",
        "//common/train:workload",
        "//common/train/run:exif_tag",
        "//common/train/run:run_proto",
        "//third_party:abseil",
        "//workloads/resnet/data:class_folders",
        "//workloads/resnet/data:images",
        "//workloads/resnet/eval",
        "//workloads/resnet/model",
    ],
)

gpu_test(
    name = "workload_gpu_test",
    size = "medium",
    deps = [
        ":workload",
        "//common/train/testing:step_suite",
    ],
)
