load("//tools/build:cc.bzl", "cc_library", "unit_test")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "arena",
    srcs = ["arena.cc"],
    hdrs = ["arena.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)

unit_test(
    name = "arena_test",
    deps = [
        ":arena",
        ":random",
    ],
)

cc_library(
    name = "cgroup",
    srcs = ["cgroup.cc"],
    hdrs = ["cgroup.h"],
    deps = ["//third_party:abseil"],
)

unit_test(
    name = "cgroup_test",
    deps = [
        ":cgroup",
        "//common/testing:temporary_folder",
    ],
)

cc_library(
    name = "exceptions",
    hdrs = ["exceptions.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "exit_code",
    hdrs = ["exit_code.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "file_lock",
    srcs = ["file_lock.cc"],
    hdrs = ["file_lock.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":files",
        ":machine",
        ":periodic",
        ":status_macros",
        ":stop_signals",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "file_lock_test",
    deps = [
        ":file_lock",
        ":files",
        "//common/testing:temporary_folder",
    ],
)

cc_library(
    name = "files",
    srcs = ["files.cc"],
    hdrs = ["files.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":status",
        ":status_macros",
        "//third_party:abseil",
        "//third_party:protobuf",
    ],
)

unit_test(
    name = "files_test",
    deps = [
        ":files",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
    ],
)

cc_library(
    name = "flags",
    srcs = ["flags.cc"],
    hdrs = ["flags.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":files",
        ":spelling",
        ":status",
        ":status_macros",
        "//third_party:abseil",
        "//third_party:cli11",
    ],
)

cc_library(
    name = "folder_walk",
    hdrs = ["folder_walk.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":files",
        ":status",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "hardware",
    srcs = ["hardware.cc"],
    hdrs = ["hardware.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":files",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "machine",
    srcs = ["machine.cc"],
    hdrs = ["machine.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":cgroup",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "mapped_file",
    srcs = ["mapped_file.cc"],
    hdrs = ["mapped_file.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":files",
        ":status",
        ":status_macros",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "median",
    hdrs = ["median.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "parallel",
    srcs = ["parallel.cc"],
    hdrs = ["parallel.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//third_party:abseil",
        "//third_party:openmp",
    ],
)

cc_library(
    name = "periodic",
    hdrs = ["periodic.h"],
    visibility = ["//visibility:public"],
)

cc_library(
    name = "process",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":exit_code",
        ":files",
        ":status_macros",
        ":stop_signals",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "process_test",
    deps = [":process"],
)

cc_library(
    name = "random",
    srcs = ["random.cc"],
    hdrs = ["random.h"],
    visibility = ["//visibility:public"],
)

unit_test(
    name = "random_test",
    deps = [":random"],
)

cc_library(
    name = "secrets",
    srcs = ["secrets.cc"],
    hdrs = ["secrets.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)

unit_test(
    name = "secrets_test",
    deps = [":secrets"],
)

cc_library(
    name = "sha256",
    srcs = ["sha256.cc"],
    hdrs = ["sha256.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//third_party:abseil",
        "//third_party:openssl",
    ],
)

unit_test(
    name = "sha256_test",
    deps = [":sha256"],
)

cc_library(
    name = "spelling",
    srcs = ["spelling.cc"],
    hdrs = ["spelling.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "status",
    hdrs = ["status.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "status_macros",
    hdrs = ["status_macros.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "stop_signals",
    srcs = ["stop_signals.cc"],
    hdrs = ["stop_signals.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:abseil"],
)

cc_library(
    name = "cache_folder",
    hdrs = ["cache_folder.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":files",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "subnormals",
    srcs = ["subnormals.cc"],
    hdrs = ["subnormals.h"],
    visibility = ["//common/train/loop:__pkg__"],
    deps = [":parallel"],
)

unit_test(
    name = "subnormals_test",
    deps = [
        ":parallel",
        ":subnormals",
    ],
)

cc_library(
    name = "version",
    srcs = ["version.cc"],
    hdrs = ["version.h"],
    visibility = ["//visibility:public"],
    deps = ["@trainmark_sources//:build_stamp"],
)
