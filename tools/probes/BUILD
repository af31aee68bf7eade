# What the operator's program starts in order to look through LibTorch, which it does not link.

load("//tools/build:cc.bzl", "torch_binary")

package(default_visibility = ["//visibility:private"])

# The tests of the GPU check. Each runs in a process of its own.
cc_binary(
    name = "gpu_tests",
    testonly = True,
    visibility = ["//tools:__subpackages__"],
    deps = [test + "_gpu_test_code" for test in [
        "//common/kernels:batch_norm",
        "//common/kernels:bias_relu",
        "//common/kernels:fused_blocks",
        "//common/kernels:idle_clock",
        "//common/kernels:momentum",
        "//common/kernels:pixels",
        "//common/device:graph",
        "//common/device:stopwatch",
        "//common/data:loader",
        "//common/distributed:collectives",
        "//workloads/dlrm/kernels:embedding",
        "//workloads/dlrm/kernels:interaction",
        "//workloads/dlrm/kernels:update",
        "//workloads/dlrm:workload",
        "//workloads/maskrcnn/kernels:operators",
        "//workloads/maskrcnn:workload",
        "//workloads/resnet:device_decoder",
        "//workloads/resnet:image_dataset",
        "//workloads/resnet:photos",
        "//workloads/resnet:workload",
        "//workloads/video/kernels:adamw",
        "//workloads/video/kernels:adaptive_norm",
        "//workloads/video/kernels:attention",
        "//workloads/video:workload",
    ]],
)

torch_binary(
    name = "libraries",
    srcs = ["libraries.cc"],
    tags = ["cuda"],
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//common/base:exceptions",
        "//common/base:status_macros",
        "//common/device",
        "//common/device:cuda",
        "//common/device:fast_path",
        "//common/formats:json",
        "//common/kernels:pixels",
        "//third_party:abseil",
        "//workloads/resnet:nvjpeg",
    ],
)
