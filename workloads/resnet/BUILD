load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_binary", "torch_library", "torch_test", "unit_test")
load("//tools/build:cuda.bzl", "gpu_kernels", "if_cuda")
load("//tools/build:presets.bzl", "presets")
load("//tools/build:proto.bzl", "proto_cc_library")

package(default_visibility = ["//visibility:private"])

exports_files(["README.md"])

cc_library(
    name = "class_folders",
    srcs = ["class_folders.cc"],
    hdrs = ["class_folders.h"],
    deps = [
        "//common/base:files",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:image_files",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "class_folders_test",
    deps = [
        ":class_folders",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
    ],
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

torch_library(
    name = "device_decoder",
    srcs = ["device_decoder.cc"],
    hdrs = ["device_decoder.h"],
    deps = [
        ":gpu_resize",
        ":nvjpeg",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:decode",
        "//common/data:image",
        "//common/data:resize",
        "//common/device:stream",
        "//common/kernels:launch",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "device_decoder_gpu_test",
    deps = [
        ":device_decoder",
        ":nvjpeg",
        "//common/base:files",
        "//common/data:decode",
        "//common/data:resize",
        "//common/testing:drawn_images",
        "//common/testing:gpu",
        "//common/testing:images",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "generated_images",
    srcs = ["generated_images.cc"],
    hdrs = ["generated_images.h"],
    deps = [
        "//common/base:random",
        "//common/data:dataset",
        "//third_party:abseil",
    ],
)

gpu_kernels(
    name = "gpu_resize",
    deps = ["//common/kernels/gpu:kernel"],
)

cc_library(
    name = "hyperparameters",
    srcs = ["hyperparameters.cc"],
    hdrs = ["hyperparameters.h"],
    deps = [
        "//common/formats:json",
        "//common/logging:mllog",
        "//common/lr:schedule",
        "//common/optim:momentum_optimizer_proto",
    ],
)

torch_library(
    name = "image_dataset",
    srcs = ["image_dataset.cc"],
    hdrs = ["image_dataset.h"],
    deps = [
        ":class_folders",
        ":config_proto",
        ":device_decoder",
        ":transform",
        "//common/base:files",
        "//common/base:random",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:dataset",
        "//common/kernels:choice",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "image_dataset_gpu_test",
    deps = [
        ":class_folders",
        ":config_proto",
        ":image_dataset",
        "//common/base:random",
        "//common/data:batch",
        "//common/kernels:choice",
        "//common/kernels:pixels",
        "//common/testing:drawn_images",
        "//common/testing:gpu",
        "//common/testing:images",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "model",
    srcs = ["model.cc"],
    hdrs = ["model.h"],
    deps = [
        ":config_proto",
        "//common/nn:backbone",
        "//common/nn:initialize",
    ],
)

torch_test(
    name = "model_test",
    size = "medium",
    oracle = "model_oracle.py",
    deps = [
        ":config_proto",
        ":model",
        "//common/checkpoint:state",
        "//common/checkpoint:stored_state",
        "//common/config:text_format",
        "//common/kernels:choice",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)

gpu_test(
    name = "photos_gpu_test",
    size = "medium",
    deps = [
        ":workload",
        "//common/base:files",
        "//common/formats:json",
        "//common/testing:drawn_images",
        "//common/testing:gpu",
        "//common/testing:temporary_folder",
        "//common/train:program",
        "//third_party:abseil",
    ],
)

presets(
    name = "presets",
    srcs = glob(["presets/*.textproto"]),
)

torch_binary(
    name = "resnet",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":workload",
        "//common/train:program",
    ],
)

torch_library(
    name = "transform",
    srcs = ["transform.cc"],
    hdrs = ["transform.h"],
    deps = [
        ":config_proto",
        "//common/base:random",
        "//common/base:status_macros",
        "//common/data:decode",
        "//common/data:image",
        "//common/data:resize",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "transform_test",
    oracle = "transform_oracle.py",
    deps = [
        ":config_proto",
        ":transform",
        "//common/base:files",
        "//common/base:random",
        "//common/testing:images",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
    ],
)

torch_library(
    name = "workload",
    srcs = ["workload.cc"],
    hdrs = ["workload.h"],
    visibility = ["//tests:__pkg__"],
    deps = [
        ":class_folders",
        ":config_proto",
        ":generated_images",
        ":hyperparameters",
        ":image_dataset",
        ":model",
        ":presets",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:image_files",
        "//common/data:loader",
        "//common/kernels:choice",
        "//common/kernels:pixels",
        "//common/metrics:overflow_count",
        "//common/metrics:top_k",
        "//common/nn:backbone",
        "//common/optim:momentum_optimizer",
        "//common/optim:precision",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//common/train:run_proto",
        "//common/train:workload",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "workload_gpu_test",
    size = "medium",
    deps = [
        ":workload",
        "//common/train:step_suite",
    ],
)

torch_library(
    name = "nvjpeg",
    srcs = if_cuda(
        ["nvjpeg.cc"],
        otherwise = ["no_nvjpeg.cc"],
    ),
    hdrs = ["nvjpeg.h"],
    tags = ["cuda"],
    visibility = ["//tools/probes:__pkg__"],
    deps = [
        "//common/data:decode",
        "//common/data:image",
        "//common/device:cuda",
        "//third_party:abseil",
    ] + if_cuda(["//third_party:nvjpeg"]),
)
