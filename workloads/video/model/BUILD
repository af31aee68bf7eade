load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "block",
    srcs = ["block.cc"],
    hdrs = ["block.h"],
    deps = [
        ":dense",
        "//common/nn:module_path",
        "//workloads/video/kernels:adaptive_norm",
        "//workloads/video/kernels:attention",
        "//workloads/video/kernels:gelu",
    ],
)

torch_library(
    name = "codec",
    srcs = ["codec.cc"],
    hdrs = ["codec.h"],
    deps = [
        ":shape",
        ":vae",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint:state",
        "//common/checkpoint:weights",
        "//common/distributed:communicator",
        "//common/logging:journal",
        "//third_party:abseil",
        "//workloads/video:config_proto",
    ],
)

torch_library(
    name = "dense",
    hdrs = ["dense.h"],
    deps = [
        "//common/kernels:linear",
        "//common/nn:module_path",
    ],
)

torch_library(
    name = "diffusion",
    srcs = ["diffusion.cc"],
    hdrs = ["diffusion.h"],
    deps = [
        ":noise_schedule",
        "//third_party:abseil",
        "//workloads/video:config_proto",
    ],
)

torch_test(
    name = "diffusion_test",
    size = "medium",
    oracle = "diffusion_oracle.py",
    deps = [
        ":diffusion",
        "//common/testing:oracle",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
    ],
)

torch_library(
    name = "noise_schedule",
    srcs = ["noise_schedule.cc"],
    hdrs = ["noise_schedule.h"],
)

torch_library(
    name = "recompute",
    srcs = ["recompute.cc"],
    hdrs = ["recompute.h"],
    deps = ["//common/optim:precision"],
)

cc_library(
    name = "shape",
    srcs = ["shape.cc"],
    hdrs = ["shape.h"],
    deps = [
        "//common/base:status",
        "//third_party:abseil",
        "//workloads/video:config_proto",
    ],
)

torch_library(
    name = "transformer",
    srcs = ["transformer.cc"],
    hdrs = ["transformer.h"],
    deps = [
        ":block",
        ":dense",
        ":recompute",
        ":shape",
        "//common/nn:initialize",
        "//common/nn:module_path",
        "//third_party:abseil",
        "//workloads/video:config_proto",
    ],
)

torch_test(
    name = "transformer_test",
    size = "medium",
    data = ["//tools/benchmarks:cdit.py"],
    oracle = "transformer_oracle.py",
    deps = [
        ":diffusion",
        ":transformer",
        "//common/checkpoint:state",
        "//common/checkpoint:stored_state",
        "//common/kernels:choice",
        "//common/optim:precision",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)

torch_library(
    name = "vae",
    srcs = ["vae.cc"],
    hdrs = ["vae.h"],
    deps = [
        ":shape",
        "//common/base:files",
        "//common/base:status",
        "//common/checkpoint:state",
        "//common/checkpoint:weights",
        "//common/logging:journal",
        "//common/nn:module_path",
        "//third_party:abseil",
        "//workloads/video:config_proto",
    ],
)

torch_test(
    name = "vae_test",
    size = "medium",
    oracle = "vae_oracle.py",
    deps = [
        ":vae",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//common/testing:tensor_matchers",
    ],
)
