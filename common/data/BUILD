load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test")
load("//tools/build:cuda.bzl", "if_cuda")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "cache",
    srcs = [
        "checked_file.cc",
        "data_cache.cc",
        "source_digest.cc",
    ],
    hdrs = [
        "checked_file.h",
        "data_cache.h",
        "file_stamp.h",
        "overlap.h",
        "source_digest.h",
    ],
    combine = True,
    visibility = ["//common:above_data"],
    deps = [
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:parallel",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "decode",
    srcs = ["decode.cc"],
    hdrs = ["decode.h"],
    visibility = ["//common:above_data"],
    deps = [
        ":bitmap",
        ":gif",
        ":image",
        ":jpeg",
        ":orientation",
        ":png",
        ":tiff",
        ":webp",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:foreign",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "decode_test",
    oracle = "decode_oracle.py",
    deps = [
        ":decode",
        ":image_listing",
        "//common/base:files",
        "//common/base:random",
        "//common/logging:journal",
        "//common/testing:images",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
    ],
)

cc_library(
    name = "drawn_images",
    srcs = ["drawn_images.cc"],
    hdrs = ["drawn_images.h"],
    visibility = ["//common:above_data"],
    deps = [
        ":image",
        "//third_party:abseil",
        "//third_party:libjpeg_turbo",
        "//third_party:libpng",
    ],
)

cc_library(
    name = "image",
    hdrs = ["image.h"],
    visibility = ["//common:above_data"],
)

cc_library(
    name = "image_check",
    srcs = ["image_check.cc"],
    hdrs = ["image_check.h"],
    visibility = ["//common:above_data"],
    deps = [
        ":cache",
        ":decode",
        ":image",
        ":image_files",
        ":orientation",
        "//common/base:exceptions",
        "//common/base:file_lock",
        "//common/base:files",
        "//common/base:machine",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/base:stop_signals",
        "//common/logging:journal",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "image_files",
    srcs = ["image_files.cc"],
    hdrs = ["image_files.h"],
    visibility = ["//common:above_data"],
    deps = [
        ":decode",
        ":image",
        ":orientation",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "jpeg",
    srcs = ["jpeg.cc"],
    hdrs = ["jpeg.h"],
    deps = [
        ":image",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:libjpeg_turbo",
    ],
)

torch_library(
    name = "loader",
    srcs = [
        "batch.cc",
        "loader.cc",
        "tensor_dataset.cc",
    ],
    hdrs = [
        "batch.h",
        "dataset.h",
        "loader.h",
        "tensor_dataset.h",
    ],
    combine = True,
    visibility = ["//common:above_data"],
    deps = [
        "//common/base:exceptions",
        "//common/base:sha256",
        "//common/base:status_macros",
        "//common/device",
        "//common/device:fast_path",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "loader_gpu_test",
    deps = [
        ":loader",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//common/testing:gpu",
    ],
)

torch_test(
    name = "loader_test",
    deps = [
        ":loader",
        "//common/base:random",
        "//common/base:status",
        "//common/samplers:distributed_sampler",
        "//common/samplers:sampler",
        "//common/testing:status_matchers",
        "//third_party:abseil",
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
    visibility = ["//common:above_data"],
    deps = [
        ":decode",
        ":image",
        "//common/device:cuda",
        "//third_party:abseil",
    ] + if_cuda(["//third_party:nvjpeg"]),
)

cc_library(
    name = "orientation",
    srcs = ["orientation.cc"],
    hdrs = ["orientation.h"],
    visibility = ["//common:above_data"],
    deps = [":image"],
)

cc_library(
    name = "png",
    srcs = ["png.cc"],
    hdrs = ["png.h"],
    visibility = ["//common:above_data"],
    deps = [
        ":image",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:libpng",
    ],
)

cc_library(
    name = "resize",
    srcs = ["resize.cc"],
    hdrs = ["resize.h"],
    visibility = ["//common:above_data"],
    deps = [
        ":image",
        "//common/kernels/cpu:resample",
    ],
)

torch_test(
    name = "resize_test",
    deps = [
        ":image",
        ":resize",
        "//common/testing:images",
        "//common/testing:instruction_sets",
    ],
)

cc_library(
    name = "webp",
    srcs = ["webp.cc"],
    hdrs = ["webp.h"],
    deps = [
        ":image",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:libwebp",
    ],
)

cc_library(
    name = "tiff",
    srcs = ["tiff.cc"],
    hdrs = ["tiff.h"],
    deps = [
        ":image",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:libtiff",
    ],
)

cc_library(
    name = "bitmap",
    srcs = ["bitmap.cc"],
    hdrs = ["bitmap.h"],
    deps = [
        ":image",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:leptonica",
    ],
)

cc_library(
    name = "gif",
    srcs = ["gif.cc"],
    hdrs = ["gif.h"],
    deps = [
        ":image",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
        "//third_party:giflib",
    ],
)

cc_library(
    name = "clutter",
    srcs = ["clutter.cc"],
    hdrs = ["clutter.h"],
    visibility = ["//common:above_data"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "split_names",
    srcs = ["split_names.cc"],
    hdrs = ["split_names.h"],
    visibility = ["//common:above_data"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "holdout",
    srcs = ["holdout.cc"],
    hdrs = ["holdout.h"],
    visibility = ["//common:above_data"],
    deps = [
        "//common/base:sha256",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "image_listing",
    srcs = ["image_listing.cc"],
    hdrs = ["image_listing.h"],
    visibility = ["//common:above_data"],
    deps = [
        ":cache",
        ":clutter",
        ":image_files",
        ":split_names",
        "//common/base:files",
        "//common/base:folder_walk",
        "//common/base:mapped_file",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/formats:foreign",
        "//common/formats:run_files",
        "//common/formats:tar",
        "//third_party:abseil",
    ],
)
