load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//workloads/video:__subpackages__"])

torch_library(
    name = "model",
    srcs = [
        "block.cc",
        "codec.cc",
        "diffusion.cc",
        "noise_schedule.cc",
        "recompute.cc",
        "transformer.cc",
        "vae.cc",
    ],
    hdrs = [
        "block.h",
        "codec.h",
        "dense.h",
        "diffusion.h",
        "noise_schedule.h",
        "recompute.h",
        "transformer.h",
        "vae.h",
    ],
    combine = True,
    deps = [
        ":shape",
        "//common/base:files",
        "//common/base:status",
        "//common/base:status_macros",
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/device:fast_path",
        "//common/distributed:communicator",
        "//common/kernels:linear",
        "//common/logging:journal",
        "//common/nn:initialize",
        "//common/nn:module_path",
        "//common/optim:precision",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "//workloads/video/kernels",
    ],
)

torch_test(
    name = "diffusion_test",
    size = "medium",
    oracle = "diffusion_oracle.py",
    deps = [
        ":model",
        "//common/testing:oracle",
        "//common/testing:tensor_matchers",
        "//third_party:abseil",
    ],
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

torch_test(
    name = "transformer_test",
    size = "medium",
    data = ["//tools/benchmarks:cdit.py"],
    oracle = "transformer_oracle.py",
    deps = [
        ":model",
        "//common/checkpoint",
        "//common/checkpoint:state",
        "//common/device:fast_path",
        "//common/optim:precision",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)

torch_test(
    name = "vae_test",
    size = "medium",
    oracle = "vae_oracle.py",
    deps = [
        ":model",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:temporary_folder",
        "//common/testing:tensor_matchers",
    ],
)
