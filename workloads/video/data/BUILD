load("//tools/build:cc.bzl", "cc_library", "fuzzer", "torch_library", "torch_test", "unit_test")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "actions",
    hdrs = ["actions.h"],
)

torch_library(
    name = "clips",
    srcs = [
        "clip.cc",
        "frame_file.cc",
        "generated.cc",
        "prepare.cc",
        "split.cc",
        "windows.cc",
    ],
    hdrs = [
        "clip.h",
        "frame_file.h",
        "generated.h",
        "prepare.h",
        "split.h",
        "windows.h",
    ],
    combine = True,
    deps = [
        ":actions",
        ":noise",
        ":robots",
        ":sources",
        "//common/base:exceptions",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:mapped_file",
        "//common/base:parallel",
        "//common/base:periodic",
        "//common/base:random",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:tensor_file",
        "//common/data:cache",
        "//common/data:image_files",
        "//common/data:loader",
        "//common/data:orientation",
        "//common/data:resize",
        "//common/logging:journal",
        "//common/logging:progress_line",
        "//common/samplers:shard",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "//workloads/video/model",
        "//workloads/video/model:shape",
    ],
)

torch_library(
    name = "noise",
    hdrs = ["noise.h"],
    deps = ["//common/base:random"],
)

fuzzer(
    name = "poses_fuzzer",
    deps = [":sources"],
)

unit_test(
    name = "poses_test",
    deps = [
        ":sources",
        "//common/testing:status_matchers",
    ],
)

cc_library(
    name = "sources",
    srcs = [
        "ffmpeg.cc",
        "named_splits.cc",
        "poses.cc",
        "sources.cc",
    ],
    hdrs = [
        "ffmpeg.h",
        "named_splits.h",
        "poses.h",
        "sources.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:folder_walk",
        "//common/base:process",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:clutter",
        "//common/data:image",
        "//common/formats:pickle",
        "//common/formats:pickled_array",
        "//common/logging:journal",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "@trainmark_ffmpeg//:location",
    ],
)

torch_test(
    name = "windows_test",
    deps = [
        ":actions",
        ":clips",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "robots",
    hdrs = ["robots.h"],
)
