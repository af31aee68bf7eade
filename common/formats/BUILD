load("//tools/build:cc.bzl", "cc_library", "unit_test")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "hardware_json",
    hdrs = ["hardware_json.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":json",
        "//common/base:hardware",
    ],
)

cc_library(
    name = "json",
    hdrs = ["json.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:json"],
)

cc_library(
    name = "pickle",
    srcs = ["pickle.cc"],
    hdrs = ["pickle.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "pickle_test",
    deps = [
        ":pickle",
        "//common/base:random",
        "//common/testing:status_matchers",
    ],
)

cc_library(
    name = "pickled_array",
    srcs = ["pickled_array.cc"],
    hdrs = ["pickled_array.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":pickle",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "safetensors",
    srcs = ["safetensors.cc"],
    hdrs = ["safetensors.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":json",
        "//common/base:files",
        "//common/base:status",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "safetensors_test",
    deps = [
        ":safetensors",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
    ],
)

cc_library(
    name = "state_dict",
    srcs = ["state_dict.cc"],
    hdrs = ["state_dict.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":pickle",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "npy",
    srcs = ["npy.cc"],
    hdrs = ["npy.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "npy_test",
    deps = [
        ":npy",
        "//common/testing:status_matchers",
        "//third_party:abseil",
    ],
)
