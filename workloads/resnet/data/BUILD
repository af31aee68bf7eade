load("//tools/build:cc.bzl", "cc_library", "gpu_test", "torch_library", "torch_test", "unit_test")

package(default_visibility = ["//workloads/resnet:__subpackages__"])

cc_library(
    name = "class_folders",
    srcs = [
        "class_folders.cc",
        "layout.cc",
        "splits.cc",
        "validation_labels.cc",
    ],
    hdrs = [
        "class_folders.h",
        "layout.h",
        "splits.h",
        "validation_labels.h",
    ],
    combine = True,
    deps = [
        "//common/base:files",
        "//common/base:mapped_file",
        "//common/base:spelling",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:cache",
        "//common/data:clutter",
        "//common/data:holdout",
        "//common/data:image_check",
        "//common/data:image_files",
        "//common/data:image_listing",
        "//common/data:orientation",
        "//common/data:split_names",
        "//common/formats:tar",
        "//common/logging:journal",
        "//third_party:abseil",
        "//third_party:protobuf",
        "//third_party:zlib",
    ],
)

unit_test(
    name = "class_folders_test",
    deps = [
        ":class_folders",
        "//common/base:status_macros",
        "//common/data:cache",
        "//common/logging:journal",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
    ],
)

gpu_test(
    name = "device_decoder_gpu_test",
    deps = [
        ":images",
        "//common/base:files",
        "//common/data:decode",
        "//common/data:drawn_images",
        "//common/data:image_files",
        "//common/data:resize",
        "//common/logging:journal",
        "//common/testing:gpu",
        "//common/testing:images",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)

gpu_test(
    name = "image_dataset_gpu_test",
    deps = [
        ":class_folders",
        ":images",
        "//common/base:random",
        "//common/data:drawn_images",
        "//common/data:loader",
        "//common/device:fast_path",
        "//common/kernels/pixels",
        "//common/logging:journal",
        "//common/testing:gpu",
        "//common/testing:images",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
        "//workloads/resnet:config_proto",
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
        "//common/base:random",
        "//common/base:sha256",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/data:decode",
        "//common/data:drawn_images",
        "//common/data:image",
        "//common/data:image_files",
        "//common/data:loader",
        "//common/data:nvjpeg",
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
        "//workloads/resnet:config_proto",
        "//workloads/resnet/kernels:gpu_resize",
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
        "//common/data:image_files",
        "//common/logging:journal",
        "//common/testing:temporary_folder",
        "//third_party:abseil",
    ],
)

torch_test(
    name = "transform_test",
    oracle = "transform_oracle.py",
    deps = [
        ":images",
        "//common/base:files",
        "//common/base:random",
        "//common/testing:images",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//workloads/resnet:config_proto",
    ],
)
