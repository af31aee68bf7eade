load("//tools/build:cc.bzl", "torch_binary", "torch_library")
load("//tools/build:proto.bzl", "proto_cc_library")
load("//tools/build:presets.bzl", "presets")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "class_folders",
    srcs = ['class_folders.cc'],
    hdrs = ['class_folders.h'],
    deps = ['//common/base:files', '//common/base:spelling', '//common/base:status', '//common/base:status_macros', '//common/data:image_files', '//third_party:abseil'],
)

proto_cc_library(
    name = "config_proto",
    src = "config.proto",
    deps = ['//common/config:key_proto', '//common/nn:backbone_proto', '//common/optim:momentum_optimizer_proto'],
)

torch_library(
    name = "generated_images",
    srcs = ['generated_images.cc'],
    hdrs = ['generated_images.h'],
    deps = ['//common/base:random', '//common/data:dataset', '//third_party:abseil', ':image_dataset'],
)

cc_library(
    name = "hyperparameters",
    srcs = ['hyperparameters.cc'],
    hdrs = ['hyperparameters.h'],
    deps = ['//common/formats:json', '//common/logging:mllog', '//common/lr:schedule', '//common/optim:momentum_optimizer_proto'],
)

torch_library(
    name = "image_dataset",
    srcs = ['image_dataset.cc'],
    hdrs = ['image_dataset.h'],
    deps = ['//common/base:files', '//common/base:random', '//common/base:sha256', '//common/base:status', '//common/base:status_macros', '//common/data:dataset', '//third_party:abseil', ':class_folders', ':config_proto', ':transform'],
)

torch_library(
    name = "model",
    srcs = ['model.cc'],
    hdrs = ['model.h'],
    deps = ['//common/nn:backbone', '//common/nn:initialize', ':config_proto'],
)

torch_binary(
    name = "resnet",
    srcs = ['main.cc'],
    visibility = ["//visibility:public"],
    deps = ['//common/train:program', ':workload'],
)

torch_library(
    name = "transform",
    srcs = ['transform.cc'],
    hdrs = ['transform.h'],
    deps = ['//common/base:random', '//common/base:status_macros', '//common/data:decode', '//common/data:image', '//common/data:resize', '//third_party:abseil', ':config_proto'],
)

torch_library(
    name = "workload",
    srcs = ['workload.cc'],
    hdrs = ['workload.h'],
    deps = ['//common/base:status', '//common/base:status_macros', '//common/data:image_files', '//common/data:loader', '//common/metrics:top_k', '//common/nn:backbone', '//common/optim:momentum_optimizer', '//common/samplers:distributed_sampler', '//common/samplers:sampler', '//common/train:run_proto', '//common/train:workload', '//third_party:abseil', ':class_folders', ':config_proto', ':generated_images', ':hyperparameters', ':image_dataset', ':model', ':presets', ':transform'],
)

presets(
name = "presets",
srcs = glob(["presets/*.textproto"]),
)
