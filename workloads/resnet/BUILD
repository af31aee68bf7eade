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
        "//common/data:image_check",
        "//common/data:image_files",
        "//common/data:orientation",
        "//third_party:abseil",
        "//third_party:protobuf",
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
    name = "images",
    srcs = [
        "decoder_trial.cc",
        "device_decoder.cc",
        "generated_images.cc",
        "image_dataset.cc",
        "transform.cc",
    ],
    hdrs = [
        "decoder_trial.h",
        "device_decoder.h",
        "generated_images.h",
        "image_dataset.h",
        "transform.h",
    ],
    combine = True,
    deps = [
        ":class_folders",
        ":config_proto",
        ":gpu_resize",
        ":nvjpeg",
        "//common/base:random",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:decode",
        "//common/data:drawn_images",
        "//common/data:image",
        "//common/data:image_files",
        "//common/data:loader",
        "//common/data:orientation",
        "//common/data:resize",
        "//common/device",
        "//common/device:fast_path",
        "//common/kernels:launch",
        "//common/logging:journal",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//common/train:workload",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "device_decoder_gpu_test",
    deps = [
        ":images",
        "//common/base:files",
        "//common/data:decode",
        "//common/data:drawn_images",
        "//common/data:resize",
        "//common/logging:journal",
        "//common/testing:gpu",
        "//common/testing:images",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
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

gpu_test(
    name = "image_dataset_gpu_test",
    deps = [
        ":class_folders",
        ":config_proto",
        ":images",
        "//common/base:random",
        "//common/data:drawn_images",
        "//common/data:loader",
        "//common/device:fast_path",
        "//common/kernels:pixels",
        "//common/logging:journal",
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
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/config",
        "//common/device:fast_path",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)

torch_test(
    name = "nvjpeg_test",
    tags = [
        "cuda",
        "manual",
    ],
    deps = [
        ":images",
        "//common/data:decode",
        "//common/data:drawn_images",
        "//common/logging:journal",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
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

torch_test(
    name = "transform_test",
    oracle = "transform_oracle.py",
    deps = [
        ":config_proto",
        ":images",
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
        ":hyperparameters",
        ":images",
        ":model",
        ":presets",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:cache",
        "//common/data:image_files",
        "//common/data:loader",
        "//common/device:fast_path",
        "//common/kernels:pixels",
        "//common/metrics:overflow_count",
        "//common/metrics:top_k",
        "//common/nn:backbone",
        "//common/optim:momentum_optimizer",
        "//common/optim:precision",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//common/train:exif_tag",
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
