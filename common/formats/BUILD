load("//tools/build:cc.bzl", "cc_library", "fuzzer", "unit_test")

package(default_visibility = ["//visibility:private"])

unit_test(
    name = "benchmark_test",
    deps = [
        ":json",
        ":workload_description",
    ],
)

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
    name = "json_parser",
    srcs = ["json_parser.cc"],
    hdrs = ["json_parser.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":json",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "json_parser_test",
    deps = [
        ":json_parser",
        "//common/testing:status_matchers",
    ],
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

fuzzer(
    name = "pickle_fuzzer",
    deps = [
        ":pickle",
        ":pickled_array",
        ":state_dict",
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
    name = "run_files",
    hdrs = ["run_files.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "safetensors",
    srcs = ["safetensors.cc"],
    hdrs = ["safetensors.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":json",
        ":json_parser",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "safetensors_fuzzer",
    deps = [":safetensors"],
)

unit_test(
    name = "safetensors_test",
    deps = [
        ":safetensors",
        "//common/base:random",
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
    name = "workload_description",
    srcs = [
        "benchmark.cc",
        "workload_description.cc",
    ],
    hdrs = [
        "benchmark.h",
        "workload_description.h",
    ],
    combine = True,
    visibility = ["//visibility:public"],
    deps = [
        ":json",
        ":json_parser",
        "//common/base:exceptions",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "foreign",
    srcs = ["foreign.cc"],
    hdrs = ["foreign.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "tar",
    srcs = ["tar.cc"],
    hdrs = ["tar.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:status",
        "//common/base:status_macros",
        "//third_party:abseil",
    ],
)

fuzzer(
    name = "tar_fuzzer",
    deps = [":tar"],
)
