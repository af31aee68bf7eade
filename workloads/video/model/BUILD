load("//tools/build:cc.bzl", "cc_library", "torch_library", "torch_test")

package(default_visibility = ["//workloads/video:__subpackages__"])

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

torch_library(
    name = "forecaster",
    srcs = ["forecaster.cc"],
    hdrs = ["forecaster.h"],
    deps = [
        ":model",
        "//common/base:parallel",
        "//common/base:random",
        "//workloads/video/data:actions",
        "//workloads/video/data:noise",
    ],
)

torch_library(
    name = "model",
    srcs = [
        "block.cc",
        "codec.cc",
        "diffusion.cc",
        "motion.cc",
        "noise_schedule.cc",
        "optimizer.cc",
        "transformer.cc",
        "vae.cc",
    ],
    hdrs = [
        "block.h",
        "codec.h",
        "conditions.h",
        "diffusion.h",
        "motion.h",
        "noise_schedule.h",
        "optimizer.h",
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
        "//common/device:precision",
        "//common/distributed/collectives:communicator",
        "//common/kernels/attention",
        "//common/kernels/fp8",
        "//common/kernels/linear",
        "//common/logging:journal",
        "//common/nn:activation_checkpointing",
        "//common/nn:initialize",
        "//common/nn:linear",
        "//common/nn:module_path",
        "//common/optim:adamw",
        "//common/optim:moving_average",
        "//common/optim:optimizer",
        "//common/optim:step_state",
        "//common/parallel:parameter_set",
        "//common/parallel:sharded_weights",
        "//third_party:abseil",
        "//workloads/video:config_proto",
        "//workloads/video/data:actions",
        "//workloads/video/data:robots",
        "//workloads/video/kernels",
        "//workloads/video/kernels:context",
        "//workloads/video/kernels:projection",
    ],
)

cc_library(
    name = "shape",
    srcs = ["shape.cc"],
    hdrs = ["shape.h"],
    deps = [
        "//common/base:status",
        "//common/parallel:memory_plan",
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
        "//common/device:precision",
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

torch_test(
    name = "motion_test",
    deps = [
        ":model",
        "//common/testing:tensor_matchers",
    ],
)
