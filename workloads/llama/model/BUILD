load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//workloads/llama:__subpackages__"])

torch_library(
    name = "model",
    srcs = [
        "block.cc",
        "decoder.cc",
        "memory.cc",
        "rotations.cc",
    ],
    hdrs = [
        "block.h",
        "decoder.h",
        "memory.h",
        "rotations.h",
    ],
    combine = True,
    deps = [
        ":shape",
        "//common/checkpoint:state",
        "//common/device:fast_path",
        "//common/kernels/attention",
        "//common/kernels/cross_entropy",
        "//common/kernels/fp8",
        "//common/kernels/linear",
        "//common/kernels/rms_norm",
        "//common/kernels/rope",
        "//common/kernels/swiglu",
        "//common/nn:activation_checkpointing",
        "//common/nn:embedding",
        "//common/nn:initialize",
        "//common/nn:linear",
        "//common/nn:lora",
        "//common/nn:module_path",
        "//common/parallel:memory_plan",
        "//common/parallel:sharded_weights",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
    ],
)

torch_test(
    name = "decoder_test",
    size = "medium",
    oracle = "decoder_oracle.py",
    deps = [
        ":model",
        ":shape",
        "//common/base:arena",
        "//common/checkpoint",
        "//common/device:fast_path",
        "//common/device:precision",
        "//common/kernels:arena_allocator",
        "//common/testing:oracle",
        "//common/testing:status_matchers",
        "//common/testing:tensor_matchers",
    ],
)

cc_library(
    name = "shape",
    srcs = [
        "layers.cc",
        "shape.cc",
    ],
    hdrs = [
        "layers.h",
        "shape.h",
    ],
    combine = True,
    deps = [
        "//common/base:spelling",
        "//common/base:status",
        "//third_party:abseil",
        "//workloads/llama:config_proto",
    ],
)
