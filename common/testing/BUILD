load("//tools/build:cc.bzl", "cc_library", "torch_library")

package(default_visibility = ["//visibility:private"])

torch_library(
    name = "fast_path_matchers",
    testonly = True,
    hdrs = ["fast_path_matchers.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":gpu",
        ":instruction_sets",
        ":tensor_matchers",
        "//common/device:fast_path",
        "//common/device:precision",
        "//common/kernels:launch",
        "//third_party:abseil",
        "//third_party:googletest",
    ],
)

cc_library(
    name = "fuzzing",
    testonly = True,
    srcs = ["fuzzing.cc"],
    hdrs = ["fuzzing.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:status",
        "//third_party:abseil",
    ],
    alwayslink = True,
)

torch_library(
    name = "gpu",
    testonly = True,
    hdrs = ["gpu.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/device",
        "//common/device:fast_path",
        "//common/device:fast_path_proto",
        "//common/samplers:shard",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "images",
    testonly = True,
    hdrs = ["images.h"],
    visibility = ["//visibility:public"],
    deps = ["//common/data:image"],
)

cc_library(
    name = "instruction_sets",
    testonly = True,
    hdrs = ["instruction_sets.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//third_party:googletest",
        "//third_party:highway",
    ],
)

torch_library(
    name = "oracle",
    testonly = True,
    srcs = ["oracle.cc"],
    hdrs = ["oracle.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":temporary_folder",
        "//common/base:files",
        "//common/checkpoint:tensor_file",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "ranks",
    testonly = True,
    hdrs = ["ranks.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/distributed/collectives:communicator",
        "//common/distributed/launch",
        "//common/distributed/launch:rendezvous",
        "//third_party:googletest",
    ],
)

cc_library(
    name = "status_matchers",
    testonly = True,
    hdrs = ["status_matchers.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//third_party:abseil",
        "//third_party:googletest",
    ],
)

cc_library(
    name = "temporary_folder",
    testonly = True,
    hdrs = ["temporary_folder.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//common/base:files",
        "//third_party:abseil",
        "//third_party:googletest",
    ],
)

torch_library(
    name = "tensor_matchers",
    testonly = True,
    hdrs = ["tensor_matchers.h"],
    visibility = ["//visibility:public"],
    deps = ["//third_party:googletest"],
)
