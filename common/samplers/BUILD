load("//tools/build:cc.bzl", "cc_library", "unit_test")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "distributed_sampler",
    srcs = ["distributed_sampler.cc"],
    hdrs = ["distributed_sampler.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":sampler",
        ":shard",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "distributed_sampler_test",
    deps = [
        ":distributed_sampler",
        "//common/base:random",
    ],
)

cc_library(
    name = "grouped_sampler",
    srcs = ["grouped_sampler.cc"],
    hdrs = ["grouped_sampler.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":distributed_sampler",
        ":sampler",
        ":shard",
        "//third_party:abseil",
    ],
)

unit_test(
    name = "grouped_sampler_test",
    deps = [":grouped_sampler"],
)

cc_library(
    name = "sampler",
    srcs = ["sampler.cc"],
    hdrs = ["sampler.h"],
    visibility = ["//visibility:public"],
    deps = ["//common/base:random"],
)

unit_test(
    name = "sampler_test",
    deps = [":sampler"],
)

cc_library(
    name = "shard",
    hdrs = ["shard.h"],
    visibility = ["//visibility:public"],
)
