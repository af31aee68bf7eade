load("//tools/build:cc.bzl", "cc_library")

package(default_visibility = ["//visibility:private"])

cc_library(
    name = "batch_norm",
    srcs = ["batch_norm.cc"],
    hdrs = ["batch_norm.h"],
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":scratch",
        ":targets",
        ":vectors_inl",
        "//common/base:parallel",
        "//third_party:highway",
    ],
)

cc_library(
    name = "bias_relu",
    srcs = ["bias_relu.cc"],
    hdrs = ["bias_relu.h"],
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":targets",
        ":vectors_inl",
        "//third_party:highway",
    ],
)

cc_library(
    name = "convolution",
    srcs = ["convolution.cc"],
    hdrs = ["convolution.h"],
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":convolution_shape",
        ":gemm",
        ":patches",
        ":round_rows",
        ":rounded_product",
        ":scratch",
        ":weight_gradient",
        ":winograd",
        "//common/base:parallel",
    ],
)

cc_library(
    name = "convolution_shape",
    hdrs = ["convolution_shape.h"],
    visibility = ["//common/kernels:__pkg__"],
)

cc_library(
    name = "processors",
    hdrs = ["processors.h"],
    visibility = [
        "//common:above_kernels",
        "//common/kernels:__pkg__",
    ],
    deps = [":amx"],
)

cc_library(
    name = "product",
    hdrs = ["product.h"],
)

cc_library(
    name = "amx",
    srcs = ["amx.cc"],
    hdrs = ["amx.h"],
    visibility = ["//common/kernels:__pkg__"],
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
    name = "linear",
    srcs = ["linear.cc"],
    hdrs = ["linear.h"],
    visibility = [
        "//common:above_kernels",
        "//common/kernels:__pkg__",
    ],
    deps = [
        ":gemm",
        ":rounded_product",
        ":scratch",
        "//common/base:parallel",
    ],
)

cc_library(
    name = "momentum",
    srcs = ["momentum.cc"],
    hdrs = ["momentum.h"],
    visibility = ["//common/kernels:__pkg__"],
    deps = [
        ":targets",
        "//third_party:highway",
    ],
)

cc_library(
    name = "patches",
    srcs = ["patches.cc"],
    hdrs = ["patches.h"],
    deps = [":convolution_shape"],
)

cc_library(
    name = "resample",
    srcs = ["resample.cc"],
    hdrs = ["resample.h"],
    visibility = ["//common/data:__pkg__"],
    deps = [
        ":scratch",
        ":targets",
        "//third_party:highway",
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
    name = "rounded_product",
    srcs = ["rounded_product.cc"],
    hdrs = ["rounded_product.h"],
    deps = [
        ":amx",
        ":gemm",
        ":product",
        ":round_rows",
        "//common/base:parallel",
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
    deps = [
        ":convolution_shape",
        ":scratch",
        "//common/base:parallel",
        "//third_party:abseil",
    ],
)

cc_library(
    name = "winograd",
    srcs = ["winograd.cc"],
    hdrs = ["winograd.h"],
    deps = [
        ":convolution_shape",
        ":gemm",
        ":scratch",
        ":weight_gradient",
        ":winograd_transforms",
        "//common/base:parallel",
    ],
)

cc_library(
    name = "winograd_matrices",
    hdrs = ["winograd_matrices.h"],
)

cc_library(
    name = "winograd_transforms",
    srcs = ["winograd_transforms.cc"],
    hdrs = ["winograd_transforms.h"],
    deps = [
        ":convolution_shape",
        ":targets",
        ":vectors_inl",
        ":winograd_matrices",
        "//common/base:parallel",
        "//third_party:highway",
    ],
)
