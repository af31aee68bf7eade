load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "amx",
    srcs = ["amx.cc"],
    hdrs = ["amx.h"],
    deps = [
        ":product",
        "//common/base:parallel",
    ],
)

cc_library(
    name = "gemm",
    srcs = ["gemm.cc"],
    hdrs = ["gemm.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":amx",
        ":product",
        ":targets",
        ":vectors_inl",
        "//common/base:parallel",
        "//third_party:highway",
    ],
)

cc_library(
    name = "processors",
    hdrs = ["processors.h"],
    visibility = ["//common:above_kernels"],
    deps = [":amx"],
)

cc_library(
    name = "product",
    hdrs = ["product.h"],
)

cc_library(
    name = "resample",
    srcs = ["resample.cc"],
    hdrs = ["resample.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":scratch",
        ":targets",
        "//third_party:highway",
    ],
)

cc_library(
    name = "round_rows",
    srcs = ["round_rows.cc"],
    hdrs = ["round_rows.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        ":amx",
        ":gemm",
        ":targets",
        ":vectors_inl",
        "//third_party:highway",
    ],
)

cc_library(
    name = "rounded_product",
    srcs = ["rounded_product.cc"],
    hdrs = ["rounded_product.h"],
    visibility = ["//common/kernels:__subpackages__"],
    deps = [
        ":amx",
        ":gemm",
        ":product",
        ":round_rows",
        "//common/base:parallel",
    ],
)

cc_library(
    name = "scratch",
    srcs = ["scratch.cc"],
    hdrs = ["scratch.h"],
    visibility = ["//common:above_kernels"],
    deps = [
        "//common/base:arena",
        "//third_party:highway",
    ],
)

cc_library(
    name = "targets",
    hdrs = ["targets.h"],
    visibility = ["//common:above_kernels"],
    deps = ["//third_party:highway"],
)

cc_library(
    name = "vectors_inl",
    textual_hdrs = ["vectors-inl.h"],
    visibility = ["//common:above_kernels"],
    deps = ["//third_party:highway"],
)

cc_library(
    name = "weight_gradient",
    srcs = ["weight_gradient.cc"],
    hdrs = ["weight_gradient.h"],
    visibility = ["//common/kernels:__subpackages__"],
    deps = [
        ":scratch",
        "//common/base:parallel",
        "//common/kernels/convolution:shape",
        "//third_party:abseil",
    ],
)
