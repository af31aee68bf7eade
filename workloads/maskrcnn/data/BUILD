load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//workloads/maskrcnn:__subpackages__"])

torch_library(
    name = "dataset",
    srcs = [
        "batcher.cc",
        "dataset.cc",
    ],
    hdrs = [
        "batcher.h",
        "dataset.h",
    ],
    combine = True,
    deps = [
        ":split",
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:random",
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/data:image",
        "//common/data:loader",
        "//common/data:orientation",
        "//common/data:resize",
        "//common/device:fast_path",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/kernels",
    ],
)

cc_library(
    name = "split",
    srcs = [
        "audit.cc",
        "generated.cc",
        "labels.cc",
        "layout.cc",
        "split.cc",
        "targets.cc",
    ],
    hdrs = [
        "audit.h",
        "generated.h",
        "labels.h",
        "layout.h",
        "split.h",
        "targets.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:parallel",
        "//common/base:random",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:cache",
        "//common/data:holdout",
        "//common/data:image",
        "//common/data:image_check",
        "//common/data:image_files",
        "//common/data:orientation",
        "//common/data:split_names",
        "//common/logging:journal",
        "//third_party:abseil",
        "//workloads/maskrcnn:config_proto",
        "//workloads/maskrcnn/data/coco",
        "//workloads/maskrcnn/kernels:corners",
    ],
)

torch_test(
    name = "targets_test",
    oracle = "targets_oracle.py",
    deps = [
        ":dataset",
        ":split",
        "//common/testing:oracle",
        "//common/testing:temporary_folder",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
        "//workloads/maskrcnn/kernels",
        "//workloads/maskrcnn/kernels:versions",
    ],
)
