load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_library", "torch_test", "unit_test")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "actions",
    hdrs = ["actions.h"],
)

torch_library(
    name = "clip",
    srcs = ["clip.cc"],
    hdrs = ["clip.h"],
    deps = [
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "ffmpeg",
    srcs = ["ffmpeg.cc"],
    hdrs = ["ffmpeg.h"],
    deps = [
        "//common/base:files",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:image",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "@trainmark_ffmpeg//:location",
    ],
)

torch_library(
    name = "generated",
    srcs = ["generated.cc"],
    hdrs = ["generated.h"],
    deps = [
        ":clip",
        ":noise",
        "//common/base:random",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "//workloads/video/model:shape",
    ],
)

torch_library(
    name = "noise",
    hdrs = ["noise.h"],
    deps = ["//common/base:random"],
)

cc_library(
    name = "poses",
    srcs = ["poses.cc"],
    hdrs = ["poses.h"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:pickle",
        "//common/formats:pickled_array",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "poses_test",
    deps = [
        ":poses",
        "//common/testing:status_matchers",
    ],
)

torch_library(
    name = "prepare",
    srcs = ["prepare.cc"],
    hdrs = ["prepare.h"],
    deps = [
        ":clip",
        ":ffmpeg",
        ":poses",
        ":sources",
        "//common/base:exceptions",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:parallel",
        "//common/base:periodic",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:tensor_file",
        "//common/data:image_files",
        "//common/data:resize",
        "//common/logging:journal",
        "//common/samplers:shard",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "//workloads/video/model:codec",
        "//workloads/video/model:shape",
    ],
)

cc_library(
    name = "sources",
    srcs = ["sources.cc"],
    hdrs = ["sources.h"],
    deps = [
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:image_files",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "split",
    srcs = ["split.cc"],
    hdrs = ["split.h"],
    deps = [
        ":clip",
        ":sources",
        "//common/logging:journal",
        "//third_party:abseil",
        "//workloads/video:config_proto",
    ],
)

cc_library(
    name = "uses",
    srcs = ["uses.cc"],
    hdrs = ["uses.h"],
    deps = [
        ":sources",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "windows",
    srcs = ["windows.cc"],
    hdrs = ["windows.h"],
    deps = [
        ":actions",
        ":clip",
        ":noise",
        "//common/base:parallel",
        "//common/base:random",
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/checkpoint:tensor_file",
        "//common/data:dataset",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "//workloads/video/model:codec",
        "//workloads/video/model:noise_schedule",
    ],
)

torch_test(
    name = "windows_test",
    deps = [
        ":actions",
        ":split",
        ":windows",
        "//common/testing:tensor_matchers",
    ],
)

fuzzer(
    name = "poses_fuzzer",
    deps = [":poses"],
)
